package io.dogear.datatype.objects;

import io.dogear.datatype.jdk.SentField;
import io.dogear.datatype.jdk.SerialMembers;
import java.io.Externalizable;
import java.io.InvalidClassException;
import java.io.NotSerializableException;
import java.io.ObjectStreamClass;
import java.io.Serializable;
import java.lang.invoke.MethodHandle;
import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.random.RandomGenerator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What Java serialisation makes of a class. A program's class that is not {@link Serializable} is
 * sent too, field by field, unless it is built on such a class of the JDK. The JDK's random
 * generators are sent in the same way.
 */
final class SerialForm {
  private static final ClassValue<SerialForm> FORMS =
      new ClassValue<>() {
        @Override
        protected SerialForm computeValue(Class<?> type) {
          return new SerialForm(type);
        }
      };

  /** The classes whose fields are sent, from the topmost down. */
  final ClassLevel[] levels;

  final boolean external;
  final @Nullable MethodHandle writeReplace;
  final @Nullable MethodHandle readResolve;

  private final Class<?> type;
  private final boolean serializable;
  private final boolean sendable;
  private final @Nullable Constructor<?> constructor;

  /** Whether making an object runs no constructor but {@code Object}'s. */
  private final boolean startsBlank;

  private SerialForm(Class<?> type) {
    this.type = type;
    SentClasses.add(type);
    serializable = Serializable.class.isAssignableFrom(type);
    external = Externalizable.class.isAssignableFrom(type) && !type.isRecord();
    SerialMembers members = SerialMembers.of(type);
    writeReplace = members.writeReplace();
    readResolve = members.readResolve();
    List<ClassLevel> found = new ArrayList<>();
    Class<?> above = type;
    for (; above != null && !external && sends(above); above = above.getSuperclass()) {
      found.addFirst(new ClassLevel(above));
    }
    levels = found.toArray(new ClassLevel[0]);
    sendable =
        isMadeOfFields(type) && (serializable || above == Object.class || above == Record.class);
    startsBlank = above == Object.class;
    constructor = sendable ? constructor() : null;
  }

  static SerialForm of(Class<?> type) {
    return FORMS.get(type);
  }

  /** Java serialisation has forms of its own for the two classes, and a blank one is broken. */
  private static boolean isMadeOfFields(Class<?> type) {
    return !type.isHidden()
        && !Modifier.isAbstract(type.getModifiers())
        && type != String.class
        && type != ObjectStreamClass.class;
  }

  /** Whether a class is the JDK's, or a handle that means something only to its own rank. */
  static boolean isPlatform(Class<?> type) {
    return type.getModule().isNamed() || type.getPackageName().equals("mpi");
  }

  /** All that decides the layout of an object's state, but for the fields of each level. */
  String outline() {
    if (external) {
      return "externalizable " + type.getName();
    }
    return Arrays.asList(levels).reversed().stream()
        .map(
            level ->
                level.type.getName() + (level.hasHooks() ? " (with its own serial methods)" : ""))
        .collect(Collectors.joining(" extends "));
  }

  /** All that decides the layout of an object's state in a message. */
  String layout() {
    StringJoiner text = new StringJoiner(" ");
    text.add(type.isRecord() ? "record" : external ? "externalizable" : "class");
    for (ClassLevel level : levels) {
      for (SentField field : level.fields()) {
        text.add(field.name + ":" + (field.isLeaf() ? field.type.getName() : "other"));
      }
      text.add(level.hasHooks() ? "with serial methods;" : ";");
    }
    return text.toString();
  }

  /** A field of the program's that is left out only because its class is not serializable. */
  @Nullable Field unsentField() {
    if (external || Arrays.stream(levels).anyMatch(ClassLevel::hasHooks)) {
      return null;
    }
    for (Class<?> above = type; !isPlatform(above); above = above.getSuperclass()) {
      for (Field field : sends(above) ? new Field[0] : above.getDeclaredFields()) {
        if ((field.getModifiers() & (Modifier.STATIC | Modifier.TRANSIENT)) == 0) {
          return field;
        }
      }
    }
    return null;
  }

  boolean sends(Class<?> level) {
    return serializable
        ? Serializable.class.isAssignableFrom(level)
        : !isPlatform(level) || isGenerator(level);
  }

  /** The JDK's newer random generators are not serializable, though they hold only numbers. */
  private static boolean isGenerator(Class<?> type) {
    return RandomGenerator.class.isAssignableFrom(type)
        && type.getModule().equals(Object.class.getModule());
  }

  private @Nullable Constructor<?> constructor() {
    if (type.isRecord()) {
      Class<?>[] parameters =
          Arrays.stream(type.getRecordComponents())
              .map(RecordComponent::getType)
              .toArray(Class<?>[]::new);
      try {
        Constructor<?> canonical = type.getDeclaredConstructor(parameters);
        return canonical.trySetAccessible() ? canonical : null;
      } catch (NoSuchMethodException e) {
        return null;
      }
    }
    return SerialMembers.constructor(type);
  }

  /** The sender checks too, so that the rank at fault is the one that is told. */
  void requireSendable() throws NotSerializableException, InvalidClassException {
    if (!sendable) {
      throw new NotSerializableException(type.getName());
    }
    if (constructor == null) {
      throw new InvalidClassException(type.getName(), "no valid constructor");
    }
  }

  Object newInstance(@Nullable Object... arguments) throws ReflectiveOperationException {
    return Objects.requireNonNull(constructor).newInstance(arguments);
  }

  /** Whether an object can be sent, and its state is no more than the values of its fields. */
  boolean isPlain() {
    return constructor != null
        && !external
        && Arrays.stream(levels)
            .allMatch(
                level -> !level.hasHooks() && level.fields().stream().allMatch(SentField::exists));
  }

  /** An object of a plain class, before its fields are read. */
  Object newBlank() throws ReflectiveOperationException {
    return startsBlank ? SerialMembers.allocate(type) : newInstance();
  }

  Object newRecord(Map<String, @Nullable Object> values) throws ReflectiveOperationException {
    RecordComponent[] components = type.getRecordComponents();
    @Nullable Object[] arguments = new Object[components.length];
    for (int i = 0; i < components.length; i++) {
      Object value = values.get(components[i].getName());
      arguments[i] =
          value != null ? value : Array.get(Array.newInstance(components[i].getType(), 1), 0);
    }
    return newInstance(arguments);
  }
}
