package io.dogear.benchmarks.pack;

import io.dogear.datatype.buffer.BufferRegion;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;

/** Moves one message of each shape through a fragment of native memory, as a channel does. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
@Warmup(iterations = 3, time = 1)
@Measurement(iterations = 5, time = 1)
@Fork(1)
public class PackBenchmark {
  private static final int FRAGMENT_BYTES = 16 * 1024;

  /** The layout that is measured. */
  @Param public Shape shape = Shape.STRIDE2;

  /** Whether every other shape is used first, which must not slow this one. */
  @Param({"false", "true"})
  public boolean afterOthers;

  private final MemorySegment fragment = Arena.ofAuto().allocate(FRAGMENT_BYTES, 64);
  private BufferRegion region = new BufferRegion();

  /** Binds the message. */
  @Setup
  public void bind() {
    if (afterOthers) {
      for (Shape other : Shape.values()) {
        region = other.region();
        for (int i = 0; i < 1_000; i++) {
          pack();
          unpack();
        }
      }
    }
    region = shape.region();
  }

  /** Packs the whole message. */
  @Benchmark
  public void pack() {
    long bytes = region.packedBytes();
    for (long done = 0; done < bytes; done += FRAGMENT_BYTES) {
      region.pack(done, null, fragment.address(), Math.min(FRAGMENT_BYTES, bytes - done));
    }
  }

  /** Unpacks the whole message. */
  @Benchmark
  public void unpack() {
    long bytes = region.packedBytes();
    for (long done = 0; done < bytes; done += FRAGMENT_BYTES) {
      region.unpack(done, null, fragment.address(), Math.min(FRAGMENT_BYTES, bytes - done));
    }
  }
}
