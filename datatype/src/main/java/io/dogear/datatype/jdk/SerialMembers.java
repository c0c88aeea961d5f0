package io.dogear.datatype.jdk;

import io.dogear.base.jdk.JdkInternals;
import java.io.Externalizable;
import java.io.OptionalDataException;
import java.io.Serializable;
import java.lang.invoke.MethodHandle;
import java.lang.reflect.Constructor;
import jdk.internal.reflect.ReflectionFactory;
import org.jspecify.annotations.Nullable;

/** The methods that Java serialisation would call on a class, each null if the class has none. */
public record SerialMembers(
    @Nullable MethodHandle writeObject,
    @Nullable MethodHandle readObject,
    @Nullable MethodHandle writeReplace,
    @Nullable MethodHandle readResolve) {
  private static final ReflectionFactory FACTORY = ReflectionFactory.getReflectionFactory();

  public static SerialMembers of(Class<?> type) {
    return new SerialMembers(
        type.isRecord() ? null : FACTORY.writeObjectForSerialization(type),
        type.isRecord() ? null : FACTORY.readObjectForSerialization(type),
        FACTORY.writeReplaceForSerialization(type),
        FACTORY.readResolveForSerialization(type));
  }

  /**
   * The constructor that makes a blank object of a class other than a record, or null if there is
   * no valid one. For a class that is not serializable, it runs only {@code Object}'s code.
   */
  public static @Nullable Constructor<?> constructor(Class<?> type) {
    if (Externalizable.class.isAssignableFrom(type)) {
      return FACTORY.newConstructorForExternalization(type);
    }
    return Serializable.class.isAssignableFrom(type)
        ? FACTORY.newConstructorForSerialization(type)
        : FACTORY.newConstructorForSerialization(type, Object.class.getConstructors()[0]);
  }

  /** An object on which no constructor has run. */
  public static Object allocate(Class<?> type) {
    return JdkInternals.allocate(type);
  }

  /** Makes the exception that a {@code readObject} method expects, but only the JDK can make. */
  public static OptionalDataException optionalData(boolean atEnd)
      throws ReflectiveOperationException {
    return FACTORY.newOptionalDataExceptionForSerialization().newInstance(atEnd);
  }
}
