package io.dogear.image.stack;

import static java.lang.invoke.MethodHandles.catchException;
import static java.lang.invoke.MethodHandles.filterArguments;
import static java.lang.invoke.MethodHandles.filterReturnValue;
import static java.lang.invoke.MethodHandles.insertArguments;
import static java.lang.invoke.MethodHandles.throwException;
import static java.lang.invoke.MethodType.methodType;

import io.dogear.base.encoding.Decoder;
import io.dogear.base.encoding.Encoder;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.UndeclaredThrowableException;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What one of the {@link PassThroughFrames} does to the result or the exception of its callee. A
 * restore does the same with method handles, in place of that frame.
 *
 * @param kind which of the JDK's mechanisms the frame belongs to
 * @param result the name of the frame's result type if that is primitive or void, or else empty
 * @param declared for a proxy, the names of the exceptions that its method declares
 */
public record Relay(String kind, String result, List<String> declared) {
  private static final String PROXY = "proxy";

  /** {@code Method.invoke} or {@code Constructor.newInstance}, which wraps every exception. */
  public static final Relay REFLECTION = new Relay("reflection", "", List.of());

  /** A method handle that gives null for the result of a void method. */
  static final Relay VOID_HANDLE = new Relay("handle", "void", List.of());

  /** A method handle that has other work left, which a {@link HandleFrame} holds. */
  static final Relay HANDLE_FRAME = new Relay("handle frame", "", List.of());

  /**
   * A proxy's method, which checks the result and wraps the exceptions that it does not declare.
   */
  static Relay ofProxy(Class<?> result, List<Class<?>> declared) {
    return new Relay(
        PROXY,
        result.isPrimitive() ? result.getName() : "",
        declared.stream().map(Class::getName).toList());
  }

  /** Writes what {@link #read} reads. */
  public void write(Encoder out) {
    out.putString(kind).putString(result).putList(declared, out::putString);
  }

  /** Reads a relay from an image's header. */
  public static Relay read(Decoder in) {
    return new Relay(in.getString(), in.getString(), in.getList(in::getString));
  }

  /** Wraps a handle that runs the callee. */
  MethodHandle around(MethodHandle callee) throws ReflectiveOperationException {
    MethodHandles.Lookup lookup = MethodHandles.lookup();
    MethodHandle relayed = callee;
    if (!result.isEmpty()) {
      MethodHandle convert =
          lookup.findStatic(
              Relay.class, "convert", methodType(Object.class, Class.class, Object.class));
      Class<?> box = methodType(Class.forPrimitiveName(result)).wrap().returnType();
      relayed = filterReturnValue(callee, insertArguments(convert, 0, box));
    }
    MethodHandle wrap;
    if (equals(REFLECTION)) {
      wrap =
          lookup.findConstructor(
              InvocationTargetException.class, methodType(void.class, Throwable.class));
    } else if (kind.equals(PROXY)) {

      wrap =
          lookup
              .findStatic(
                  Relay.class,
                  "wrapUnless",
                  methodType(Throwable.class, List.class, Throwable.class))
              .bindTo(declared);
    } else {
      return relayed;
    }
    MethodHandle rethrow =
        throwException(Object.class, wrap.type().returnType().asSubclass(Throwable.class));
    return catchException(relayed, Throwable.class, filterArguments(rethrow, 0, wrap));
  }

  static @Nullable Object convert(Class<?> box, @Nullable Object value) {
    return box == Void.class ? null : box.cast(Objects.requireNonNull(value));
  }

  /** Compares names, since the declared classes may be of any loader. */
  static Throwable wrapUnless(List<String> declared, Throwable thrown) {
    for (Class<?> type = thrown.getClass(); type != null; type = type.getSuperclass()) {
      if (type == Error.class
          || type == RuntimeException.class
          || declared.contains(type.getName())) {
        return thrown;
      }
    }
    return new UndeclaredThrowableException(thrown);
  }
}
