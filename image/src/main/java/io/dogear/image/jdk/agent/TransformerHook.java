package io.dogear.image.jdk.agent;

import static io.dogear.base.jdk.JdkInternals.UNSAFE;

import io.dogear.base.jdk.JdkInternals;
import io.dogear.base.jdk.Jvmti;
import java.lang.instrument.ClassFileTransformer;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;

/** Patches the JDK so that each call of an agent's transformer goes through a wrapper of ours. */
final class TransformerHook {
  private static final String MANAGER = "sun/instrument/TransformerManager";
  private static final String HOLDER = "sun/instrument/DogearHook";
  private static final String WRAP = "Ljava/util/function/Function;";

  /** Loading this class shows the hook every transformer that there is. */
  private static final class Trigger {}

  private TransformerHook() {}

  /** The wrapper runs while classes load, so all that it needs must have been loaded. */
  static void install(UnaryOperator<ClassFileTransformer> wrap) {
    ClassWriter holder = new ClassWriter(0);
    holder.visit(Opcodes.V17, 0, HOLDER, null, "java/lang/Object", null);
    holder.visitField(Opcodes.ACC_STATIC | Opcodes.ACC_VOLATILE, "wrap", WRAP, null, null);
    byte[] bytes = holder.toByteArray();
    JdkInternals.set(UNSAFE.defineClass(null, bytes, 0, bytes.length, null, null), "wrap", wrap);
    Class<?> manager = JdkInternals.type(MANAGER.replace('/', '.'));
    Jvmti.redefine(Map.of(manager, patch(manager)));
    UNSAFE.ensureClassInitialized(Trigger.class);
  }

  private static byte[] patch(Class<?> manager) {
    ClassNode node = new ClassNode();
    new ClassReader(JdkInternals.classFileOf(manager)).accept(node, 0);
    for (MethodNode method : node.methods) {
      for (AbstractInsnNode instruction : method.instructions.toArray()) {
        if (method.name.equals("transform")
            && instruction instanceof MethodInsnNode call
            && call.name.equals("transformer")) {
          MethodNode wrapping = new MethodNode();
          wrapping.visitFieldInsn(Opcodes.GETSTATIC, HOLDER, "wrap", WRAP);
          wrapping.visitInsn(Opcodes.SWAP);
          wrapping.visitMethodInsn(
              Opcodes.INVOKEINTERFACE,
              "java/util/function/Function",
              "apply",
              "(Ljava/lang/Object;)Ljava/lang/Object;",
              true);
          wrapping.visitTypeInsn(Opcodes.CHECKCAST, "java/lang/instrument/ClassFileTransformer");
          method.instructions.insert(call, wrapping.instructions);
          ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
          node.accept(writer);
          return writer.toByteArray();
        }
      }
    }
    throw new NoSuchMethodError(MANAGER + ".transform");
  }
}
