package io.dogear.image;

import io.dogear.base.jdk.Jvmti;
import java.io.InputStream;
import java.util.Map;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.InsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;

/**
 * Bugs in the saving of threads, which prove that the differential test can fail. Each takes one
 * call out of one method, and is harmless to a program that is never saved.
 */
enum PlantedBug {
  NEEDLESS_WAKE_UP(
      "threads.WaitSet", "wakeAll", "notified", "Monitors.tickets", "without a notify"),
  LOST_NOTIFICATION(
      "threads.WaitSet",
      "loadRecord",
      "add",
      "Monitors.handOver",
      "after [1-9] restores.*it hangs"),
  LOST_PERMIT(
      "threads.SavedThreads", "of", "hasPermit", "Waits.permits", "after [1-9] restores.*it hangs"),
  LOST_INTERRUPT(
      "threads.SavedThreads",
      "of",
      "hasInterrupt",
      "Waits.interrupts",
      "after [1-9] restores.*it hangs"),
  CLOCK_NOT_SET(
      "jdk.frames.JdkPatches",
      "patchForRestore",
      "setJdkNanoTime",
      "Waits.timeOuts",
      "after [1-9] restores.*ended after");

  /** The scenario that shows the bug, and a regular expression for how. */
  final String scenario;

  final String symptom;

  private final String className;
  private final String method;
  private final String omittedCall;

  PlantedBug(String className, String method, String omittedCall, String scenario, String symptom) {
    this.className = "io.dogear.image." + className;
    this.method = method;
    this.omittedCall = omittedCall;
    this.scenario = scenario;
    this.symptom = symptom;
  }

  /** Plants the bug in this JVM. An omitted call that has a result gives false. */
  void plant() throws Exception {
    Class<?> type = Class.forName(className);
    ClassNode node = new ClassNode();
    try (InputStream in = type.getResourceAsStream(type.getSimpleName() + ".class")) {
      new ClassReader(in).accept(node, 0);
    }
    for (MethodNode each : node.methods) {
      for (AbstractInsnNode instruction : each.instructions.toArray()) {
        if (each.name.equals(method)
            && instruction instanceof MethodInsnNode call
            && call.name.equals(omittedCall)) {
          each.instructions.insert(call, withoutCall(call));
          each.instructions.remove(call);
        }
      }
    }
    ClassWriter writer = new ClassWriter(0);
    node.accept(writer);
    Jvmti.redefine(Map.of(type, writer.toByteArray()));
  }

  private static InsnList withoutCall(MethodInsnNode call) {
    InsnList code = new InsnList();
    if (call.getOpcode() != Opcodes.INVOKESTATIC) {
      code.add(new InsnNode(Opcodes.POP));
    }
    for (Type argument : Type.getArgumentTypes(call.desc)) {
      code.insert(new InsnNode(argument.getSize() == 2 ? Opcodes.POP2 : Opcodes.POP));
    }
    if (!Type.getReturnType(call.desc).equals(Type.VOID_TYPE)) {
      code.add(new InsnNode(Opcodes.ICONST_0));
    }
    return code;
  }
}
