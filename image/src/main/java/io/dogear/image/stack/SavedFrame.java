package io.dogear.image.stack;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.image.jdk.hotspot.LiveFrame;
import io.dogear.image.jdk.table.TableCall;
import io.dogear.image.stack.code.CallLocation;
import io.dogear.image.stack.code.FrameLayout;
import io.dogear.image.stack.code.FrameLayout.Kind;
import io.dogear.image.stack.code.FrameLayout.Slot;
import java.util.List;
import java.util.Objects;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Type;

/** The live locals and operands of one frame, by the positions that {@link FrameLayout} defines. */
final class SavedFrame {
  private static final int[] NO_POSITIONS = {};
  private static final Object[] NO_REFERENCES = {};

  /** The object that a constructor is for, or that a synchronized method has locked. */
  final @Nullable Object self;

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
  SavedFrame(FrameLayout layout, LiveFrame frame, @Nullable Object self) {
    this(self, layout.slots().size());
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
    out.writeInt(slots.size());
    out.writeReference(self, self == null ? "" : layout.site().where() + ": local 'this'");
    for (int i = 0; i < positions.length; i++) {
      boolean isReference = slots.get(i).kind() == Kind.REFERENCE;
      out.writeInt(positions[i]);
      out.writeBoolean(isReference);
      if (isReference) {
        out.writeReference(references[i], slots.get(i).role());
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
      if (in.readBoolean()) {
        frame.references[i] = in.readReference();
      } else {
        frame.bits[i] = in.readLong();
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

  private int indexOf(int position) {
    for (int i = 0; i < positions.length; i++) {
      if (positions[i] == position) {
        return i;
      }
    }
    return -1;
  }
}
