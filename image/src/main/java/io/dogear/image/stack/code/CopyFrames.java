package io.dogear.image.stack.code;

import static org.objectweb.asm.Opcodes.F_NEW;
import static org.objectweb.asm.Opcodes.TOP;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.FrameNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.LabelNode;

/** The stack map frames of a copy: the original's and new ones, all with the copy's own locals. */
final class CopyFrames {
  private final Set<FrameNode> added = new HashSet<>();

  /** A frame for a place that the copy jumps to. */
  FrameNode of(SlotTypes types) {
    Object[] locals = compact(types.locals());
    Object[] operands = compact(types.operands());
    FrameNode frame = new FrameNode(F_NEW, locals.length, locals, operands.length, operands);
    added.add(frame);
    return frame;
  }

  private static Object[] compact(List<Object> slots) {
    List<Object> values = new ArrayList<>();
    for (int i = 0; i < slots.size(); i += SlotTypes.kindOf(slots.get(i)).getSize()) {
      Object type = slots.get(i);
      values.add(type instanceof AbstractInsnNode allocation ? labelOf(allocation) : type);
    }
    return values.toArray();
  }

  private static LabelNode labelOf(AbstractInsnNode allocation) {
    AbstractInsnNode earlier = allocation.getPrevious();
    while (!(earlier instanceof LabelNode label)) {
      earlier = earlier.getPrevious();
    }
    return label;
  }

  /** Leaves one frame at each offset, the original if there is one, and appends the new locals. */
  void finish(InsnList code, int firstNewLocal, List<Object> newLocals) {
    FrameNode kept = null;
    for (AbstractInsnNode node : code.toArray()) {
      if (node.getOpcode() >= 0) {
        kept = null;
      } else if (node instanceof FrameNode frame) {
        if (kept != null && added.contains(frame)) {
          code.remove(frame);
          continue;
        } else if (kept != null) {
          code.remove(kept);
        }
        kept = frame;
        extend(frame, firstNewLocal, newLocals);
      }
    }
  }

  private static void extend(FrameNode frame, int firstNewLocal, List<Object> newLocals) {
    List<Object> locals = new ArrayList<>(frame.local);
    int slots = 0;
    for (Object type : locals) {
      slots += SlotTypes.kindOf(type).getSize();
    }
    for (; slots < firstNewLocal; slots++) {
      locals.add(TOP);
    }
    locals.addAll(newLocals);
    frame.local = locals;
  }

  /** Removes all frames, for a class file that is too old to have any. */
  static void strip(InsnList code) {
    for (AbstractInsnNode node : code.toArray()) {
      if (node instanceof FrameNode) {
        code.remove(node);
      }
    }
  }
}
