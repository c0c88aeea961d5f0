package io.dogear.heaptests;

import static io.dogear.heaptests.HeapCase.check;
import static java.lang.foreign.ValueLayout.*;

import java.lang.foreign.*;
import java.nio.*;
import java.util.List;

/** Buffers, segments and arenas, with views of one another. */
@SuppressWarnings({"MustBeClosedChecker", "ReferenceEquality"})
final class MemoryCases {
  private MemoryCases() {}

  static List<HeapCase> all() {
    return List.of(
        buffer("heap", () -> ByteBuffer.allocate(9000)),
        buffer("direct", () -> ByteBuffer.allocateDirect(9000)),
        buffer(
            "aligned", () -> ByteBuffer.allocateDirect(16_000).alignedSlice(4096).slice(0, 8000)),
        buffer("arena", () -> Arena.ofAuto().allocate(9000, 8).asByteBuffer()),
        arena("confined", Arena::ofConfined),
        arena("shared", Arena::ofShared),
        arena("automatic", Arena::ofAuto),
        new HeapCase(
            "heap segments, layouts and odd buffers",
            () -> {
              double[] array = {1, 2, 3};
              MemorySegment tail = MemorySegment.ofArray(array).asSlice(8);
              DoubleBuffer wrapped = DoubleBuffer.wrap(array).slice(2, 1);
              StructLayout struct = MemoryLayout.structLayout(JAVA_DOUBLE_UNALIGNED.withName("x"));
              OfDouble named = (OfDouble) struct.memberLayouts().getFirst();
              tail.set(named, 0, 20);
              Object[] rest = {
                MemorySegment.NULL,
                JAVA_INT,
                CharBuffer.wrap("text").position(1),
                ByteBuffer.allocateDirect(0)
              };
              return () -> {
                tail.set(named, 8, 30);
                check(rest[0] == MemorySegment.NULL && rest[1] == JAVA_INT);
                return List.of(
                    array[1],
                    wrapped.get(0),
                    MemorySegment.ofBuffer(wrapped).get(named, 0),
                    struct,
                    rest[2],
                    rest[3]);
              };
            }),
        new HeapCase(
            "handles into a layout",
            () -> {
              StructLayout pair = MemoryLayout.structLayout(JAVA_INT, JAVA_INT.withName("second"));
              java.lang.invoke.VarHandle second =
                  pair.varHandle(MemoryLayout.PathElement.groupElement("second"));
              java.lang.invoke.VarHandle any = JAVA_INT_UNALIGNED.varHandle();
              MemorySegment segment = Arena.ofAuto().allocate(pair);
              second.set(segment, 0L, 5);
              return () -> List.of(second.getAndAdd(segment, 0L, 2), any.get(segment, 4L));
            }),
        new HeapCase(
            "a closed arena",
            () -> {
              Arena arena = Arena.ofConfined();
              MemorySegment segment = arena.allocate(8);
              ByteBuffer buffer = segment.asByteBuffer();
              arena.close();
              return () -> {
                try {
                  return buffer.get(0);
                } catch (IllegalStateException closed) {
                  return closed.getMessage() + segment.scope().isAlive();
                }
              };
            }));
  }

  private static HeapCase buffer(String name, java.util.function.Supplier<ByteBuffer> make) {
    return new HeapCase(
        "views of a " + name + " buffer",
        () -> {
          ByteBuffer whole = make.get().order(ByteOrder.LITTLE_ENDIAN);
          whole.putLong(7000, 77).position(16).mark().position(24);
          DoubleBuffer doubles = whole.asDoubleBuffer().slice(1, 10);
          ByteBuffer readOnly = whole.slice(32, 8).asReadOnlyBuffer();
          MemorySegment segment = MemorySegment.ofBuffer(doubles);
          boolean aligned = name.equals("aligned");
          return () -> {
            doubles.put(0, 1.5);
            check(!aligned || whole.alignmentOffset(0, 4096) == 0);
            return List.of(
                whole.getDouble(32),
                readOnly.getLong(0),
                readOnly.isReadOnly(),
                segment.get(JAVA_DOUBLE_UNALIGNED, 0),
                whole.getLong(7000),
                whole.reset(),
                whole.order());
          };
        });
  }

  private static HeapCase arena(String name, java.util.function.Supplier<Arena> open) {
    return new HeapCase(
        "a " + name + " arena",
        () -> {
          Arena arena = open.get();
          MemorySegment first = arena.allocateFrom("text");
          MemorySegment empty = arena.allocate(0);
          MemorySegment page = arena.allocate(10_000, 4096).fill((byte) 3);
          MemorySegment slice = page.asSlice(9000, 16).asReadOnly();
          SegmentAllocator slicer = SegmentAllocator.slicingAllocator(arena.allocate(64, 32));
          MemorySegment cut = slicer.allocateFrom(JAVA_LONG, 5);
          return () -> {
            page.set(JAVA_LONG, 9000, 42);
            List<Object> seen =
                List.of(
                    first.getString(0),
                    empty.byteSize(),
                    page.address() % 4096,
                    slice.get(JAVA_LONG, 0),
                    slice.get(JAVA_LONG, 8),
                    slicer.allocate(8).address() - cut.address(),
                    cut.get(JAVA_LONG, 0),
                    arena.allocate(1).scope() == page.scope());
            if (!name.equals("automatic")) {
              arena.close();
              check(!slice.scope().isAlive());
            }
            return seen;
          };
        });
  }
}
