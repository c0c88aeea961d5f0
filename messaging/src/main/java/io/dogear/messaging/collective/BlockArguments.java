package io.dogear.messaging.collective;

import static io.dogear.messaging.collective.schedule.BufferSlice.NOTHING;

import io.dogear.datatype.TypeMap;
import io.dogear.messaging.ErrorClass;
import io.dogear.messaging.MpiErrorException;
import io.dogear.messaging.collective.schedule.BufferRole;
import io.dogear.messaging.collective.schedule.BufferSlice;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The send or the receive arguments of a collective, as a mutable flyweight. They are valid for the
 * next start only, and only that start reads their arrays.
 */
@SuppressWarnings("ReferenceEquality")
public final class BlockArguments {
  // Clearing a reference costs a garbage collector's write barrier, so the form says which fields
  // are valid.
  private static final int UNSET = 0;
  private static final int IN_PLACE = 1;
  private static final int EQUAL = 2;
  private static final int VARYING = 3;

  private final BufferRole role;
  private @Nullable Object buffer;
  private long originBytes;
  private int form;
  private int count;
  private int @Nullable [] counts;
  private int @Nullable [] displacements;
  private long unitBytes;
  private TypeMap type = NOTHING.type();
  private TypeMap @Nullable [] types;
  private @Nullable RuntimeException fault;

  BlockArguments(BufferRole role) {
    this.role = role;
  }

  /** Blocks of {@code count} items, back to back. */
  public void set(@Nullable Object buffer, long originBytes, int count, TypeMap type) {
    become(EQUAL);
    this.buffer = buffer;
    this.originBytes = originBytes;
    this.count = count;
    if (this.type != type) {
      this.type = type;
    }
  }

  /** Blocks with a count each, at displacements in this unit, or else back to back. */
  public void set(
      @Nullable Object buffer,
      long originBytes,
      int[] counts,
      int @Nullable [] displacements,
      long unitBytes,
      TypeMap type) {
    set(buffer, originBytes, 0, type);
    form = VARYING;
    this.counts = counts;
    this.displacements = displacements;
    this.unitBytes = unitBytes;
  }

  /** Blocks with a count, a displacement and a type each. */
  public void set(
      @Nullable Object buffer,
      long originBytes,
      int[] counts,
      int[] byteDisplacements,
      TypeMap[] types) {
    set(buffer, originBytes, counts, byteDisplacements, 1, NOTHING.type());
    this.types = types;
  }

  /** Says that this side's data is, or stays, in the other side's buffer. */
  public void inPlace() {
    become(IN_PLACE);
    buffer = null;
  }

  /** Says why this side could not be set, which is thrown only if this rank needs the side. */
  public void refuse(RuntimeException why) {
    clear();
    fault = why;
  }

  void clear() {
    if (fault != null) {
      fault = null;
    }
    become(UNSET);
    buffer = null;
  }

  private void become(int next) {
    if (form == VARYING) {
      counts = null;
      displacements = null;
      types = null;
    }
    form = next;
  }

  @Nullable Object buffer() {
    return buffer;
  }

  long originBytes() {
    return originBytes;
  }

  boolean isSet() {
    return form >= EQUAL;
  }

  boolean isInPlace() {
    return form == IN_PLACE;
  }

  /** A copy of all that a schedule depends on, which is all but the buffer and the origin. */
  BlockArguments shape() {
    BlockArguments shape = new BlockArguments(role);
    shape.form = form;
    shape.fault = fault;
    shape.count = count;
    shape.counts = counts == null ? null : counts.clone();
    shape.displacements = displacements == null ? null : displacements.clone();
    shape.unitBytes = unitBytes;
    shape.type = type;
    shape.types = types == null ? null : types.clone();
    return shape;
  }

  boolean hasShape(BlockArguments shape) {
    if (form != shape.form || (isSet() && (count != shape.count || !type.equals(shape.type)))) {
      return false;
    }
    return form != VARYING
        || (unitBytes == shape.unitBytes
            && Arrays.equals(counts, shape.counts)
            && Arrays.equals(displacements, shape.displacements)
            && Arrays.equals(types, shape.types));
  }

  TypeMap type() {
    if (!isSet()) {
      if (fault != null) {
        throw fault;
      }
      throw new MpiErrorException(
          ErrorClass.BUFFER, "this rank needs a " + side() + " buffer for this collective");
    }
    return type;
  }

  /** So many items from the origin on. */
  BufferSlice items(long items) {
    return new BufferSlice(role, 0, items, type());
  }

  BufferSlice[] slices(int n) {
    if ((counts != null && counts.length < n)
        || (displacements != null && displacements.length < n)
        || (types != null && types.length < n)) {
      throw new MpiErrorException(
          ErrorClass.ARG,
          "the " + side() + " counts, displacements and types need " + n + " entries each");
    }
    BufferSlice[] slices = new BufferSlice[n];
    long nextBytes = 0;
    for (int i = 0; i < n; i++) {
      TypeMap itemType = types == null ? type() : types[i];
      int items = counts == null ? count : counts[i];
      if (items < 0) {
        throw new MpiErrorException(
            ErrorClass.COUNT, "a " + side() + " count is negative: " + items);
      }
      long offset = displacements == null ? nextBytes : times(displacements[i], unitBytes);
      slices[i] = new BufferSlice(role, offset, items, itemType);
      nextBytes = offset + times(items, itemType.extent());
    }
    return slices;
  }

  private long times(long number, long bytes) {
    if (Math.abs((double) number * bytes) > 0x1p52) {
      throw new MpiErrorException(
          ErrorClass.BUFFER, "a " + side() + " block lies outside any buffer");
    }
    return number * bytes;
  }

  private String side() {
    return role == BufferRole.SEND ? "send" : "receive";
  }
}
