package io.dogear.image.heap;

import io.dogear.base.failure.RestartRefusedException;
import io.dogear.base.jdk.Memory;
import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.image.jdk.hotspot.ImmutableCollectionSalt;
import jdk.internal.misc.Unsafe;

/**
 * The traits of a JVM that the objects in a heap depend on.
 *
 * @param objectLayout the sizes of headers and references, or 0 if the program can't know them
 */
record JvmTraits(long salt, boolean compactStrings, long objectLayout) {
  /**
   * This JVM's traits. A program that holds {@code Unsafe} may hold offsets of fields as numbers.
   */
  static JvmTraits current(boolean holdsUnsafe) {
    long layout = Memory.BYTES << 8 | Unsafe.ARRAY_OBJECT_INDEX_SCALE;
    return new JvmTraits(
        ImmutableCollectionSalt.current(), StringCodec.areCompact(), holdsUnsafe ? layout : 0);
  }

  static JvmTraits read(RecordReader in) {
    return new JvmTraits(in.readLong() & 0xffff_ffffL, in.readBoolean(), in.readLong());
  }

  void write(RecordWriter out) {
    out.writeLong(salt);
    out.writeBoolean(compactStrings);
    out.writeLong(objectLayout);
  }

  /** Makes this JVM like the saved one, or refuses. */
  void adopt() {
    JvmTraits here = current(objectLayout != 0);
    if (here.compactStrings != compactStrings) {
      throw new RestartRefusedException(
          "the checkpoint was written with another setting of -XX:CompactStrings; resume with that");
    }
    if (here.objectLayout != objectLayout) {
      throw new RestartRefusedException(
          "the program uses Unsafe, and objects are laid out differently in this JVM; resume with"
              + " the collector, heap size and object headers that wrote the checkpoint");
    }
    ImmutableCollectionSalt.adopt(salt);
  }
}
