package io.dogear.image.jdk.hotspot;

import static io.dogear.base.jdk.JdkInternals.UNSAFE;
import static org.objectweb.asm.Opcodes.ACC_STATIC;
import static org.objectweb.asm.Opcodes.ACC_VOLATILE;
import static org.objectweb.asm.Opcodes.ASM9;
import static org.objectweb.asm.Opcodes.CHECKCAST;
import static org.objectweb.asm.Opcodes.GETSTATIC;
import static org.objectweb.asm.Opcodes.INVOKEINTERFACE;
import static org.objectweb.asm.Opcodes.V17;

import io.dogear.base.jdk.JdkInternals;
import io.dogear.base.jdk.Jvmti;
import java.lang.reflect.Executable;
import java.util.Arrays;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

/**
 * Hides from reflection the methods and constructors that a restart adds to a program's classes. A
 * dynamic language would otherwise offer them as overloads, and keep them in the next checkpoint.
 */
public final class ReflectionFilter {
  private static final String HOLDER = "java/lang/DogearReflection";
  private static final String FILTER = Type.getDescriptor(Function.class);
  private static final Set<String> SOURCES =
      Set.of("getDeclaredMethods0", "getDeclaredConstructors0");
  private static boolean installed;

  private ReflectionFilter() {}

  /** Hides each synthetic member that takes a parameter of the class with this name. */
  public static synchronized void hideMembersTaking(String className) {
    if (installed) {
      return;
    }
    installed = true;
    ClassWriter holder = new ClassWriter(0);
    holder.visit(V17, 0, HOLDER, null, "java/lang/Object", null);
    holder.visitField(ACC_STATIC | ACC_VOLATILE, "filter", FILTER, null, null);
    byte[] bytes = holder.toByteArray();
    Filter filter = new Filter(className);
    // Linking the filter's code must not need the filter.
    Object _ = filter.apply(Filter.class.getDeclaredMethods());
    JdkInternals.set(
        UNSAFE.defineClass(null, bytes, 0, bytes.length, null, null), "filter", filter);
    ClassReader reader = new ClassReader(JdkInternals.classFileOf(Class.class));
    ClassWriter writer = new ClassWriter(reader, 0);
    reader.accept(
        new ClassVisitor(ASM9, writer) {
          @Override
          public MethodVisitor visitMethod(
              int access,
              String name,
              String descriptor,
              @Nullable String signature,
              String @Nullable [] exceptions) {
            MethodVisitor next = super.visitMethod(access, name, descriptor, signature, exceptions);
            return name.startsWith("privateGetDeclared") ? new FilterCaller(next) : next;
          }
        },
        0);
    Jvmti.redefine(Map.of(Class.class, writer.toByteArray()));
  }

  private static final class FilterCaller extends MethodVisitor {
    FilterCaller(MethodVisitor next) {
      super(ASM9, next);
    }

    @Override
    public void visitMethodInsn(
        int opcode, String owner, String name, String descriptor, boolean isInterface) {
      super.visitMethodInsn(opcode, owner, name, descriptor, isInterface);
      if (SOURCES.contains(name)) {
        // The two operands of the call have left room for the filter and the members.
        super.visitFieldInsn(GETSTATIC, HOLDER, "filter", FILTER);
        super.visitInsn(Opcodes.SWAP);
        super.visitMethodInsn(
            INVOKEINTERFACE,
            Type.getInternalName(Function.class),
            "apply",
            "(Ljava/lang/Object;)Ljava/lang/Object;",
            true);
        super.visitTypeInsn(CHECKCAST, Type.getReturnType(descriptor).getInternalName());
      }
    }
  }

  private record Filter(String className) implements Function<Executable[], Executable[]> {
    @Override
    public Executable[] apply(Executable[] members) {
      int kept = 0;
      for (Executable member : members) {
        if (!isHidden(member)) {
          members[kept++] = member;
        }
      }
      return kept == members.length ? members : Arrays.copyOf(members, kept);
    }

    private boolean isHidden(Executable member) {
      if (member.isSynthetic() && !JdkInternals.isDogears(member.getDeclaringClass())) {
        for (Class<?> parameter : member.getParameterTypes()) {
          if (parameter.getName().equals(className)) {
            return true;
          }
        }
      }
      return false;
    }
  }
}
