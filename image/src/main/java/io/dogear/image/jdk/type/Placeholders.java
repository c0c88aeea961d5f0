package io.dogear.image.jdk.type;

import static org.objectweb.asm.Opcodes.ACC_ABSTRACT;
import static org.objectweb.asm.Opcodes.V17;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import org.objectweb.asm.ClassWriter;

/**
 * Stands in for a private class or member of Dogear's that a later release lacks. Dynamic languages
 * reflect on all members of the MPI classes and keep what they find, though they never use it. So a
 * heap may name such a class, and the name is only a hint.
 */
public final class Placeholders extends ClassLoader {
  /** Has one member of each kind. */
  private static final class Gone {
    @SuppressWarnings("UnusedVariable")
    static final Object MEMBER = new Object();

    @SuppressWarnings({"UnusedMethod", "DoNotCallSuggester"})
    static void member() {
      throw new NoSuchMethodError("this release of Dogear no longer has the method");
    }
  }

  private Placeholders() {
    super(null);
  }

  /** A new, empty class of this name. */
  public static Class<?> newClass(String name) {
    ClassWriter out = new ClassWriter(0);
    out.visit(V17, ACC_ABSTRACT, name.replace('.', '/'), null, "java/lang/Object", null);
    byte[] bytes = out.toByteArray();
    return new Placeholders().defineClass(name, bytes, 0, bytes.length);
  }

  /** Whether a class is one that {@link #newClass} has made. */
  public static boolean isOne(Class<?> type) {
    return type.getClassLoader() instanceof Placeholders;
  }

  /** A new {@code Field}, {@code Method} or {@code Constructor}. */
  public static Object newMember(Class<?> kind) {
    return kind == Field.class
        ? Gone.class.getDeclaredFields()[0]
        : kind == Method.class
            ? Gone.class.getDeclaredMethods()[0]
            : Gone.class.getDeclaredConstructors()[0];
  }
}
