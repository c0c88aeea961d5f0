package io.dogear.datatype.buffer;

import io.dogear.base.jdk.Memory;
import io.dogear.datatype.DatatypeException;
import io.dogear.datatype.DatatypeException.Problem;
import io.dogear.datatype.Primitive;
import io.dogear.datatype.TypeMap;
import io.dogear.datatype.jdk.ArenaLifetimes;
import io.dogear.datatype.jdk.BufferAddresses;
import io.dogear.datatype.plan.PackPlan;
import io.dogear.datatype.plan.Packer;
import java.lang.foreign.MemorySegment;
import java.lang.reflect.Array;
import java.nio.Buffer;
import org.jspecify.annotations.Nullable;

/**
 * The memory behind a {@link BufferRegion}, for every kind of buffer. A region calls {@link #open},
 * checks its bounds, calls {@link #select}, moves bytes, and calls {@link #close} before it binds
 * another buffer.
 */
@SuppressWarnings("ReferenceEquality") // It stores a reference only if it is another object.
final class BufferMemory {
  private static final int STAGE_BYTES = 16 * 1024;
  private static final String CLOSED = "belongs to an arena that is closed";

  private final Packer packer = new Packer();
  private PackPlan plan = PackPlan.run(0);
  private @Nullable NestedArray rows;
  private byte @Nullable [] stage;

  private @Nullable Object buffer;

  // Where the first packed byte lies. For nested arrays and objects, a flat offset alone.
  private @Nullable Object base;
  private long address;

  private MemorySegment.@Nullable Scope lifetime;

  /** Whether a confined arena's owner has agreed that other threads bind its memory. */
  boolean anyThread;

  private boolean nested;
  private boolean objects;

  /** Whether the buffer receives booleans, which must only ever hold 0 or 1. */
  private boolean booleans;

  /** Finds a buffer's memory, and returns its size in bytes. */
  long open(Object buffer, TypeMap type, boolean target) {
    this.buffer = buffer;
    if (type.holdsObjects()) {
      objects = true;
      return ObjectRegionCopier.capacity(buffer, target);
    }
    if (buffer instanceof Buffer nio) {
      requireWritable(target, nio.isReadOnly());
      return openBuffer(nio);
    }
    Primitive element = BufferKinds.ofArray(buffer);
    if (element != null) {
      if (element == Primitive.BOOLEAN) {
        BufferKinds.requireFit(buffer, element, type);
      }
      base = buffer;
      address = Memory.BYTES;
      booleans = target && element == Primitive.BOOLEAN;
      return (long) Array.getLength(buffer) * element.bytes();
    }
    if (buffer instanceof Object[] array) {
      nested = true;
      booleans = target && NestedArray.firstRow(array) instanceof boolean[];
      return rows().bind(array, type);
    }
    if (buffer instanceof MemorySegment segment) {
      requireWritable(target, segment.isReadOnly());
      watch(segment);
      base = BufferAddresses.base(segment);
      address = BufferAddresses.address(segment);
      return segment.byteSize();
    }
    throw BufferKinds.refusal(
        buffer, "is not an array, an NIO buffer or a MemorySegment, which " + type + " needs");
  }

  private long openBuffer(Buffer nio) {
    Primitive element = BufferKinds.ofBuffer(nio);
    base = BufferAddresses.base(nio);
    address = BufferAddresses.address(nio);
    if (base == null && !nio.isDirect()) {
      throw BufferKinds.refusal(nio, "wraps text rather than memory; use a char[]");
    }
    MemorySegment segment = BufferAddresses.segment(nio);
    if (segment != null) {
      watch(segment);
    }
    return (long) nio.capacity() * element.bytes();
  }

  private void watch(MemorySegment segment) {
    if (!ArenaLifetimes.isCloseable(segment.scope())) {
      return;
    } else if (!segment.scope().isAlive()) {
      throw BufferKinds.refusal(segment, CLOSED);
    } else if (!anyThread && !segment.isAccessibleBy(Thread.currentThread())) {
      throw BufferKinds.refusal(segment, "is confined to another thread");
    }
    lifetime = segment.scope();
    ArenaLifetimes.watch(lifetime);
  }

  private void requireWritable(boolean target, boolean readOnly) {
    if (target && readOnly) {
      throw BufferKinds.refusal(buffer, "is read-only, so it cannot receive");
    }
  }

  private NestedArray rows() {
    if (rows == null) {
      rows = new NestedArray();
    }
    return rows;
  }

  /** Selects the first bytes of a plan that starts at an offset in the buffer. */
  void select(PackPlan plan, long offset, long bytes) {
    if (this.plan != plan) {
      this.plan = plan;
    }
    address += offset;
    if (nested) {
      rows().check(plan, address, bytes);
    }
  }

  void close() {
    if (nested) {
      rows().clear();
    }
    buffer = null;
    base = null;
    address = 0;
    lifetime = null;
    nested = false;
    objects = false;
    booleans = false;
  }

  /** Whether the buffer is one piece of memory that may hold any bytes. */
  boolean isFlat() {
    return !nested && !objects && !booleans;
  }

  /** The lifetime of the memory, if the program can end it. */
  MemorySegment.@Nullable Scope lifetime() {
    return lifetime;
  }

  @Nullable Object base() {
    return base;
  }

  long address() {
    return address;
  }

  /** Scratch space for up to this many bytes at a time. */
  byte[] stage(long bytes) {
    int length = (int) Math.min(bytes, STAGE_BYTES);
    if (stage == null || stage.length < length) {
      stage = new byte[length];
    }
    return stage;
  }

  void pack(long offset, @Nullable Object packed, long at, long bytes) {
    move(true, offset, packed, at, bytes);
  }

  void unpack(long offset, @Nullable Object packed, long at, long bytes) {
    if (!booleans) {
      move(false, offset, packed, at, bytes);
      return;
    }
    byte[] clean = stage(bytes);
    for (long done = 0; done < bytes; done += clean.length) {
      int some = (int) Math.min(clean.length, bytes - done);
      for (int i = 0; i < some; i++) {
        clean[i] = (byte) (Memory.getByte(packed, at + done + i) == 0 ? 0 : 1);
      }
      move(false, offset + done, clean, Memory.BYTES, some);
    }
  }

  private void move(boolean packing, long offset, @Nullable Object packed, long at, long bytes) {
    if (objects) {
      throw new DatatypeException(Problem.TYPE, "objects cannot be moved as packed primitives");
    }
    MemorySegment.Scope held = lifetime;
    if (held != null && !ArenaLifetimes.tryHold(held)) {
      throw BufferKinds.refusal(buffer, CLOSED);
    }
    try {
      packer.begin(packing, packed, at);
      if (nested) {
        rows().walk(packer, plan, address, offset, bytes);
      } else {
        packer.over(base);
        plan.walk(packer, address, offset, bytes);
      }
    } finally {
      packer.end();
      if (held != null) {
        ArenaLifetimes.release(held);
      }
    }
  }
}
