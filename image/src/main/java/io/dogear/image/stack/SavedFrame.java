package io.dogear.image.stack;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.image.jdk.hotspot.LiveFrame;
import io.dogear.image.jdk.table.TableCall;
import io.dogear.image.stack.code.CallLocation;
import io.dogear.image.stack.code.FrameLayout;
import io.dogear.image.stack.code.FrameLayout.Kind;
import io.dogear.image.stack.code.FrameLayout.Slot;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Type;

/** The live locals and operands of one frame, by the positions that {@link FrameLayout} defines. */
final class SavedFrame {
  /** The position under which each handle frame is stored. No slot has it. */
  private static final int HANDLE_FRAME = Integer.MIN_VALUE;

  private static final int[] NO_POSITIONS = {};
  private static final Object[] NO_REFERENCES = {};

  /** The object that a constructor is for, or that a synchronized method has locked. */
  final @Nullable Object self;

  /** The frames of method handles between this frame and the next, outermost first. */
  final List<HandleFrame> handleFrames = new ArrayList<>(0);

  private int[] positions;
  private final long[] bits;
  private @Nullable Object[] references;

  private SavedFrame(@Nullable Object self, int values) {
    this.self = self;
    positions = new int[values];
    bits = new long[values];
    references = new Object[values];
  }

  /** Takes the values that a layout names from a running frame. */
  SavedFrame(
      FrameLayout layout, LiveFrame frame, @Nullable Object self, List<HandleFrame> handleFrames) {
    this(self, layout.slots().size());
    this.handleFrames.addAll(handleFrames);
    for (int i = 0; i < positions.length; i++) {
      Slot slot = layout.slots().get(i);
      positions[i] = slot.position();
      if (slot.kind() == Kind.REFERENCE) {
        references[i] = frame.reference(slot.position());
      } else {
        boolean wide = slot.kind() == Kind.WIDE;
        bits[i] = wide ? frame.wide(slot.position()) : frame.narrow(slot.position());
      }
    }
  }

  /** Writes the frame that was taken with this layout. */
  void save(RecordWriter out, FrameLayout layout) {
    List<Slot> slots = layout.slots();
    out.writeInt(slots.size() + handleFrames.size());
    out.writeReference(self, self == null ? "" : layout.site().where() + ": local 'this'");
    for (int i = 0; i < positions.length; i++) {
      boolean isReference = slots.get(i).kind() == Kind.REFERENCE;
      out.writeInt(positions[i]);
      out.writeBoolean(isReference);
      if (isReference) {
        out.writeReference(references[i], slots.get(i).role());
      } else {
        out.writeVariable(bits[i], slots.get(i).role());
      }
    }
    for (HandleFrame handle : handleFrames) {
      out.writeInt(HANDLE_FRAME);
      out.writeBoolean(true);
      out.writeReference(handle, layout.site().where());
    }
  }

  /** Writes a frame that has no object and no handle frames, with one role for all its values. */
  void saveAs(RecordWriter out, String role) {
    out.writeInt(positions.length);
    out.writeReference(null, "");
    for (int i = 0; i < positions.length; i++) {
      out.writeInt(positions[i]);
      out.writeBoolean(references[i] != null);
      if (references[i] != null) {
        out.writeReference(references[i], role);
      } else {
        out.writeLong(bits[i]);
      }
    }
  }

  static SavedFrame load(RecordReader in) {
    int values = in.readCount();
    SavedFrame frame = new SavedFrame(in.readReference(), values);
    for (int i = 0; i < values; i++) {
      frame.positions[i] = in.readInt();
      if (!in.readBoolean()) {
        frame.bits[i] = in.readLong();
      } else if (frame.positions[i] == HANDLE_FRAME) {
        frame.handleFrames.add(in.read(HandleFrame.class));
      } else {
        frame.references[i] = in.readReference();
      }
    }
    return frame;
  }

  /** A slot that was not saved is one that the method can't read, so zero will do. */
  long bitsAt(int position) {
    int index = indexOf(position);
    return index < 0 ? 0 : bits[index];
  }

  @Nullable Object referenceAt(int position) {
    int index = indexOf(position);
    return index < 0 ? null : references[index];
  }

  /** This frame as the hash tables' checks see it, given that it is of a table's own method. */
  TableCall asTableCall(CallLocation site) {
    Object key = null;
    int local = 1;
    for (Type parameter : Type.getArgumentTypes(site.descriptor())) {
      if (parameter.equals(Type.getType(Object.class))) {
        key = referenceAt(local);
        break;
      }
      local += parameter.getSize();
    }
    return new TableCall(
        site.where(),
        Stream.concat(Stream.of(references), Stream.ofNullable(self))
            .filter(Objects::nonNull)
            .toList(),
        LongStream.of(bits).boxed().toList(),
        key);
  }

  /** Lets go of the values, once the running frame has them. */
  void release() {
    positions = NO_POSITIONS;
    references = NO_REFERENCES;
  }

  /** Gives the values other positions. A value that is given none can't be read any more. */
  void move(Map<Integer, Integer> newPositions) {
    Arrays.setAll(positions, i -> newPositions.getOrDefault(positions[i], Integer.MAX_VALUE));
  }

  private int indexOf(int position) {
    for (int i = 0; i < positions.length; i++) {
      if (positions[i] == position) {
        return i;
      }
    }
    return -1;
  }
}
