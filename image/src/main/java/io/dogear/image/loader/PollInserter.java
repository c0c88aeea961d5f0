package io.dogear.image.loader;

import static org.objectweb.asm.Opcodes.ACC_ABSTRACT;
import static org.objectweb.asm.Opcodes.ACC_BRIDGE;
import static org.objectweb.asm.Opcodes.ACC_NATIVE;
import static org.objectweb.asm.Opcodes.ACC_SYNCHRONIZED;
import static org.objectweb.asm.Opcodes.ACC_SYNTHETIC;
import static org.objectweb.asm.Opcodes.ASM9;
import static org.objectweb.asm.Opcodes.INVOKESTATIC;
import static org.objectweb.asm.Opcodes.MONITORENTER;
import static org.objectweb.asm.Opcodes.NEW;

import io.dogear.image.jdk.hotspot.PollHooks;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.FrameNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.JumpInsnNode;
import org.objectweb.asm.tree.LabelNode;
import org.objectweb.asm.tree.LineNumberNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;

/**
 * Adds {@linkplain PollHooks polls} to one of the program's classes, so that a thread which runs
 * its code soon comes to a place where it can be stopped.
 *
 * <p>A poll goes before each backward jump, at the entry of each method that could recurse or be
 * called back from a loop of the JDK's, and right after each {@code monitorenter}. The last kind
 * lets a thread that was blocked stop before it has done anything under the lock.
 *
 * <p>A saved frame names its poll by counting, so these rules are part of the stored format.
 */
public final class PollInserter extends ClassVisitor {
  private PollInserter(ClassVisitor next) {
    super(ASM9, next);
  }

  /** The class with its polls, or the same array if the class is too large to take them. */
  public static byte[] insert(byte[] classFile) {
    Class<?> _ = PollHooks.type();
    try {
      ClassReader reader = new ClassReader(classFile);
      ClassWriter writer = new ClassWriter(reader, 0);
      reader.accept(new PollInserter(writer), 0);
      return writer.toByteArray();
    } catch (IndexOutOfBoundsException | IllegalArgumentException tooLargeOrMalformed) {
      // The JVM reports a malformed class in its own words.
      return classFile;
    }
  }

  @Override
  public MethodVisitor visitMethod(
      int access,
      String name,
      String descriptor,
      @Nullable String signature,
      String @Nullable [] exceptions) {
    MethodVisitor next = super.visitMethod(access, name, descriptor, signature, exceptions);
    if (name.equals("<clinit>") || (access & (ACC_ABSTRACT | ACC_NATIVE)) != 0) {
      return next;
    }
    return new MethodNode(ASM9, access, name, descriptor, signature, exceptions) {
      @Override
      public void visitEnd() {
        addPolls(this);
        accept(next);
      }
    };
  }

  private static void addPolls(MethodNode method) {
    InsnList code = method.instructions;
    Set<LabelNode> passed = new HashSet<>();
    boolean calls = false;
    int firstLine = 0;
    for (AbstractInsnNode node : code.toArray()) {
      if (node instanceof LabelNode label) {
        passed.add(label);
      } else if (node instanceof JumpInsnNode jump && passed.contains(jump.label)) {
        code.insertBefore(jump, poll());
      } else if (node.getOpcode() == MONITORENTER) {
        pollAfter(node, method);
      } else if (node instanceof MethodInsnNode call && startsChild(call)) {
        code.insertBefore(
            call,
            new MethodInsnNode(INVOKESTATIC, PollHooks.OWNER, PollHooks.CHILD_POLL, "()V", false));
      } else if (node instanceof LineNumberNode line && firstLine == 0) {
        firstLine = line.line;
      }
      calls |= node instanceof MethodInsnNode;
    }
    if (needsEntryPoll(method, calls)) {
      LabelNode start = new LabelNode();
      code.insert(poll());
      if (firstLine > 0) {
        code.insert(new LineNumberNode(firstLine, start));
        code.insert(start);
      }
    }
  }

  /** A poll before such a call lets a checkpoint hold the new child process back. */
  private static boolean startsChild(MethodInsnNode call) {
    return (call.owner.equals("java/lang/ProcessBuilder") && call.name.startsWith("start"))
        || (call.owner.equals("java/lang/Runtime") && call.name.equals("exec"));
  }

  /** A restored thread is caught by the poll at the entry of its {@code run}. */
  private static boolean needsEntryPoll(MethodNode method, boolean calls) {
    if (method.name.equals("<init>") || (method.access & ACC_BRIDGE) != 0) {
      return (method.access & ACC_SYNCHRONIZED) != 0;
    }
    boolean isGetter = !calls && method.desc.startsWith("()") && !method.desc.equals("()V");
    return !isGetter || (method.access & (ACC_SYNCHRONIZED | ACC_SYNTHETIC)) != 0;
  }

  /**
   * The poll must lie inside the range of the handler that unlocks, or HotSpot would not compile
   * the method. So it goes behind the labels that follow the instruction.
   */
  private static void pollAfter(AbstractInsnNode monitorEnter, MethodNode method) {
    Set<Object> labels = new HashSet<>();
    AbstractInsnNode next = monitorEnter.getNext();
    for (; next.getOpcode() < 0; next = next.getNext()) {
      labels.add(next);
    }
    method.instructions.insertBefore(next, poll());
    if (next.getOpcode() == NEW) {
      // Stack map frames know an unconstructed object by a label right before its instruction.
      LabelNode moved = new LabelNode();
      method.instructions.insertBefore(next, moved);
      for (AbstractInsnNode node : method.instructions) {
        if (node instanceof FrameNode frame) {
          replace(frame.local, labels, moved);
          replace(frame.stack, labels, moved);
        }
      }
    }
  }

  private static void replace(@Nullable List<Object> types, Set<Object> labels, LabelNode moved) {
    for (int i = 0; types != null && i < types.size(); i++) {
      if (labels.contains(types.get(i))) {
        types.set(i, moved);
      }
    }
  }

  private static MethodInsnNode poll() {
    return new MethodInsnNode(INVOKESTATIC, PollHooks.OWNER, PollHooks.POLL, "()V", false);
  }
}
