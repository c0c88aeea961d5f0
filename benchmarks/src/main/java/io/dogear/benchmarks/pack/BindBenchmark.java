package io.dogear.benchmarks.pack;

import io.dogear.datatype.Primitive;
import io.dogear.datatype.TypeMap;
import io.dogear.datatype.buffer.BufferRegion;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** What the smallest message pays: binding one double in each kind of buffer, and packing it. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
public class BindBenchmark {
  /** The kind of buffer. */
  @Param({"array", "direct", "segment", "nested"})
  public String kind = "array";

  private final MemorySegment fragment = Arena.ofAuto().allocate(64, 64);
  private final BufferRegion region = new BufferRegion();
  private final TypeMap type = TypeMap.of(Primitive.DOUBLE);
  private Object buffer = new double[1];

  /** Makes the buffer. */
  @Setup
  public void allocate() {
    buffer =
        switch (kind) {
          case "direct" -> ByteBuffer.allocateDirect(8).asDoubleBuffer();
          case "segment" -> Arena.ofAuto().allocate(8);
          case "nested" -> new double[10_000][10];
          default -> new double[1];
        };
  }

  /** Binds and packs. */
  @Benchmark
  public void bindAndPack() {
    region.bindSource(buffer, 0, 1, type);
    region.pack(0, null, fragment.address(), Double.BYTES);
  }
}
