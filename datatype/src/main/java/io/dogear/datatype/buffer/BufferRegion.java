package io.dogear.datatype.buffer;

import io.dogear.base.jdk.Memory;
import io.dogear.datatype.DatatypeException;
import io.dogear.datatype.DatatypeException.Problem;
import io.dogear.datatype.Primitive;
import io.dogear.datatype.TypeMap;
import io.dogear.datatype.jdk.BufferAddresses;
import io.dogear.datatype.jdk.ByteCopy;
import io.dogear.datatype.plan.TypePlans;
import java.lang.ref.Reference;
import org.jspecify.annotations.Nullable;

/**
 * Some items of a type in a program's buffer: a flyweight that is bound again for each message.
 *
 * <p>Binding checks that every byte of the type map lies in the buffer, and nothing else is ever
 * read or written. The packed side of a move is unchecked memory. One thread uses a region at a
 * time, though not always the one that bound it.
 */
@SuppressWarnings({
  "ReferenceEquality", // It stores a reference only if it is another object.
  "ReachabilityFenceUsage" // A copy that throws no longer needs its memory.
})
public final class BufferRegion {
  private static final TypeMap BYTE = TypeMap.of(Primitive.BYTE);

  private @Nullable Object buffer;
  private long originBytes;
  private long count;
  private TypeMap type = BYTE;
  private boolean target;
  private long packedBytes;
  private boolean contiguous = true;

  // Where the first packed byte of a contiguous region lies.
  private @Nullable Object base;
  private long address;

  /** Made when a binding first leaves the common case, and kept. */
  private @Nullable BufferMemory memory;

  private boolean usesMemory;

  /** While the region uses its memory: whether only a closeable arena makes it not contiguous. */
  private boolean adjacentInArena;

  /** A region that any thread may bind to memory of a confined arena, on that thread's behalf. */
  public static BufferRegion forAnyThread() {
    BufferRegion region = new BufferRegion();
    region.memory().anyThread = true;
    return region;
  }

  /**
   * Binds items that will only be read. An empty region needs no buffer.
   *
   * @param originBytes where in the buffer the first item's displacement 0 lies
   * @throws DatatypeException if the items do not lie in the buffer, or the buffer cannot hold
   *     their type; the region is then empty
   */
  public void bindSource(@Nullable Object buffer, long originBytes, long count, TypeMap type) {
    bind(buffer, originBytes, count, type, false);
  }

  /** As {@link #bindSource}, for items that will be written too. */
  public void bindTarget(@Nullable Object buffer, long originBytes, long count, TypeMap type) {
    bind(buffer, originBytes, count, type, true);
  }

  private void bind(@Nullable Object buffer, long origin, long count, TypeMap type, boolean write) {
    describe(buffer, origin, count, type, write);
    long plain = ContiguousAccess.address(buffer, origin, count, type);
    if (plain == ContiguousAccess.ELSEWHERE) {
      locateOrClear();
    } else {
      packedBytes = count * type.size();
      place(ContiguousAccess.base(buffer), plain);
    }
  }

  private void locateOrClear() {
    try {
      locate();
    } catch (DatatypeException e) {
      clear();
      throw e;
    } catch (ArithmeticException e) {
      clear();
      throw new DatatypeException(
          Problem.COUNT, count + " of " + type + " reach further than 64 bits can count", e);
    }
  }

  private void describe(
      @Nullable Object buffer, long origin, long count, TypeMap type, boolean write) {
    // Storing a reference costs a garbage collector's write barrier, and a loop binds the same ones
    // again.
    if (this.buffer != buffer) {
      this.buffer = buffer;
    }
    if (this.type != type) {
      this.type = type;
    }
    originBytes = origin;
    this.count = count;
    target = write;
    contiguous = true;
    if (usesMemory) {
      usesMemory = false;
      memory().close();
    }
  }

  private BufferMemory memory() {
    if (memory == null) {
      memory = new BufferMemory();
    }
    return memory;
  }

  private void locate() {
    if (count < 0) {
      throw new DatatypeException(Problem.COUNT, "the count is negative: " + count);
    }
    packedBytes = Math.multiplyExact(count, type.size());
    if (packedBytes == 0) {
      base = null;
      address = 0;
      contiguous = !type.holdsObjects();
      return;
    }
    if (buffer == null) {
      throw BufferKinds.refusal(null, "cannot hold " + count + " of " + type);
    }
    usesMemory = true;
    BufferMemory memory = memory();
    long capacity = memory.open(buffer, type, target);
    long last = Math.multiplyExact(count - 1, type.extent());
    long first = Math.addExact(originBytes, type.trueLowerBound());
    long low = Math.addExact(first, Math.min(last, 0));
    long high = Math.addExact(Math.addExact(first, type.trueExtent()), Math.max(last, 0));
    // A slice is how Open MPI's programs name an origin, so a type may reach back from it.
    if ((low < 0 && (originBytes < 0 || low < -BufferKinds.bytesBefore(buffer)))
        || high > capacity) {
      throw outside(low, high, capacity);
    }
    TypePlans plans = TypePlans.of(type);
    memory.select(plans.plan(count), originBytes + plans.start(), packedBytes);
    place(memory.base(), memory.address());
    boolean adjacent = memory.isFlat() && (plans.dense() || (count == 1 && plans.one().isRun()));
    contiguous = adjacent && memory.lifetime() == null;
    adjacentInArena = adjacent && !contiguous;
  }

  private DatatypeException outside(long low, long high, long capacity) {
    String unit = type.holdsObjects() ? "slots" : "bytes";
    return BufferKinds.refusal(
        buffer,
        "is too small: it has %d %s, but %d of %s need %s %d to %d"
            .formatted(capacity, unit, count, type, unit, low, high - 1));
  }

  private void place(@Nullable Object base, long address) {
    if (this.base != base) {
      this.base = base;
    }
    this.address = address;
  }

  /** Empties the region, and lets go of its buffer. */
  public void clear() {
    describe(null, 0, 0, type, false);
    packedBytes = 0;
    base = null;
    address = 0;
  }

  /** The buffer as it was bound. */
  public @Nullable Object buffer() {
    return buffer;
  }

  /** Where in the buffer the first item's displacement 0 lies. */
  public long originBytes() {
    return originBytes;
  }

  public long count() {
    return count;
  }

  public TypeMap type() {
    return type;
  }

  public boolean isTarget() {
    return target;
  }

  /** The size of all items when packed; for objects, their number. */
  public long packedBytes() {
    return packedBytes;
  }

  /**
   * Whether the packed bytes are one piece of memory that may be used directly. Nested arrays,
   * memory whose arena can be closed, and a {@code boolean[]} that is a target never are.
   */
  public boolean isContiguous() {
    return contiguous;
  }

  /** The array that a contiguous region lies in, or null for native memory. */
  public @Nullable Object base() {
    return base;
  }

  /** The address of a contiguous region's first byte. */
  public long address() {
    return address;
  }

  /**
   * Copies some of the packed bytes to memory. They may begin and end inside a primitive.
   *
   * @throws DatatypeException if, since binding, the buffer's arena was closed or one of its rows
   *     was replaced by one of another length
   */
  public void pack(long packedOffset, @Nullable Object base, long address, long bytes) {
    requireRange(packedOffset, bytes);
    if (contiguous) {
      ByteCopy.bytes(this.base, this.address + packedOffset, base, address, bytes);
    } else if (bytes > 0) {
      memory().pack(packedOffset, base, address, bytes);
    }
    Reference.reachabilityFence(buffer);
  }

  /** The reverse of {@link #pack}, for a target. */
  public void unpack(long packedOffset, @Nullable Object base, long address, long bytes) {
    requireRange(packedOffset, bytes);
    requireTarget(bytes);
    if (contiguous) {
      ByteCopy.bytes(base, address, this.base, this.address + packedOffset, bytes);
    } else if (bytes > 0) {
      memory().unpack(packedOffset, base, address, bytes);
    }
    Reference.reachabilityFence(buffer);
  }

  /**
   * Whether the packed bytes are one piece of memory outside the heap. A mapped file does not
   * count, since a network adapter may be unable to pin its pages.
   */
  public boolean isLendable() {
    return base == null
        && (contiguous || (usesMemory && adjacentInArena))
        && !BufferAddresses.isMapped(buffer);
  }

  /** Lends some of the packed bytes. Gives null if they are not lendable, or have been freed. */
  public @Nullable BufferLoan lend(long packedOffset, int bytes) {
    requireRange(packedOffset, bytes);
    return buffer != null && isLendable()
        ? BufferLoan.begin(
            buffer, usesMemory ? memory().lifetime() : null, address + packedOffset, bytes)
        : null;
  }

  private void requireRange(long offset, long bytes) {
    if ((offset | bytes) < 0 || bytes > packedBytes - offset) {
      throw truncated(offset + bytes);
    }
  }

  private void requireTarget(long bytes) {
    if (!target && bytes > 0) {
      throw BufferKinds.refusal(buffer, "is in use as a send buffer, so it cannot receive");
    }
  }

  DatatypeException truncated(long needed) {
    return new DatatypeException(
        Problem.TRUNCATE,
        "the message is truncated: it has %d %s, but %d of %s hold %d"
            .formatted(
                needed, type.holdsObjects() ? "objects" : "bytes", count, type, packedBytes));
  }

  /**
   * Moves all of one region into the start of another, as a message would.
   *
   * @throws DatatypeException if the source does not fit; nothing is written then
   */
  public static void copy(BufferRegion from, BufferRegion to) {
    long bytes = from.packedBytes;
    if (bytes == 0) {
      return;
    }
    to.requireRange(0, bytes);
    to.requireTarget(bytes);
    if (from.contiguous) {
      to.unpack(0, from.base, from.address, bytes);
    } else if (to.contiguous) {
      from.pack(0, to.base, to.address, bytes);
    } else if (from.type.holdsObjects()) {
      to.decodeObjects(from.encodeObjects());
    } else {
      byte[] stage = from.memory().stage(bytes);
      for (long done = 0; done < bytes; done += stage.length) {
        long some = Math.min(stage.length, bytes - done);
        from.pack(done, stage, Memory.BYTES, some);
        to.unpack(done, stage, Memory.BYTES, some);
      }
    }
    Reference.reachabilityFence(from);
    Reference.reachabilityFence(to);
  }

  /** Serialises the objects as one graph, so that what they share stays shared. */
  public byte[] encodeObjects() {
    return ObjectRegionCopier.encode(this);
  }

  /**
   * Stores encoded objects in the first slots, or fills a lone object in place. Classes come from
   * the thread's context class loader.
   *
   * @return the number of objects
   * @throws DatatypeException if the objects are too many or do not fit; nothing is written then
   */
  public long decodeObjects(byte[] encoded) {
    requireTarget(packedBytes);
    return ObjectRegionCopier.decode(this, encoded);
  }

  /** The bytes in one element of a buffer of primitives; 1 for anything else. */
  public static int elementBytes(Object buffer) {
    return BufferKinds.elementBytes(buffer);
  }

  /**
   * Refuses a type that is not made of an array's own primitive, unless the array is of bytes.
   * Binding allows that, as Open MPI's programs rely on it.
   */
  public static void requireOwnPrimitive(@Nullable Object buffer, TypeMap type) {
    Primitive element = BufferKinds.ofArray(buffer);
    if (buffer != null && element != null && type.size() > 0 && !type.holdsObjects()) {
      BufferKinds.requireFit(buffer, element, type);
    }
  }

  /**
   * The origin, in bytes, of an offset in elements as mpiJava gives it. With a type that holds
   * objects the elements are slots, even if each is a row of primitives.
   */
  public static long originOf(@Nullable Object buffer, long offset, TypeMap type) {
    return offset == 0 || buffer == null || type.holdsObjects()
        ? offset
        : offset * elementBytes(buffer);
  }
}
