package io.dogear.image.stack.code;

import static org.objectweb.asm.Opcodes.ACC_PUBLIC;
import static org.objectweb.asm.Opcodes.V1_7;

import io.dogear.image.loader.ProgramLoader;
import java.util.HashSet;
import java.util.Set;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.tree.MethodNode;

/** Infers a method's stack map frames. It runs while classes load, so it loads none. */
final class FrameInference extends ClassWriter {
  private static final String OBJECT = "java/lang/Object";

  private final ProgramLoader loader;

  private FrameInference(ProgramLoader loader) {
    super(COMPUTE_FRAMES);
    this.loader = loader;
  }

  /** A class file that holds only this method, with frames. */
  static byte[] apply(String owner, MethodNode method, ProgramLoader loader) {
    ClassWriter writer = new FrameInference(loader);
    writer.visit(V1_7, ACC_PUBLIC, owner, null, OBJECT, null);
    method.accept(writer);
    return writer.toByteArray();
  }

  @Override
  protected String getCommonSuperClass(String first, String second) {
    Set<String> ancestors = new HashSet<>();
    for (String type = first; type != null; type = loader.superclassOf(type)) {
      ancestors.add(type);
    }
    for (String type = second; type != null; type = loader.superclassOf(type)) {
      if (ancestors.contains(type)) {
        return type;
      }
    }
    return OBJECT;
  }
}
