package io.dogear.image.jdk.hotspot;

import io.dogear.base.failure.RestartRefusedException;
import io.dogear.base.jdk.Memory;
import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import jdk.internal.misc.Unsafe;

/**
 * The traits of a JVM that the objects in a heap depend on.
 *
 * @param objectLayout the sizes of headers and references, or 0 if the program can't know them
 */
public record JvmTraits(long salt, boolean compactStrings, long objectLayout) {
  /**
   * This JVM's traits. A program that holds {@code Unsafe} may hold offsets of fields as numbers.
   */
  public static JvmTraits current(boolean holdsUnsafe) {
    long layout = Memory.BYTES << 8 | Unsafe.ARRAY_OBJECT_INDEX_SCALE;
    return new JvmTraits(
        ImmutableCollectionSalt.current(), !JdkStrings.isUtf16("a"), holdsUnsafe ? layout : 0);
  }

  public static JvmTraits read(RecordReader in) {
    return new JvmTraits(in.readLong() & 0xffff_ffffL, in.readBoolean(), in.readLong());
  }

  public void write(RecordWriter out) {
    out.writeLong(salt);
    out.writeBoolean(compactStrings);
    out.writeLong(objectLayout);
  }

  /** Makes this JVM like the saved one, or refuses. */
  public void adopt() {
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
