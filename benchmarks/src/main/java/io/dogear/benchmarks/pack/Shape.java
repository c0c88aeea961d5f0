package io.dogear.benchmarks.pack;

import static io.dogear.datatype.TypeMap.longs;

import io.dogear.datatype.Order;
import io.dogear.datatype.Primitive;
import io.dogear.datatype.TypeMap;
import io.dogear.datatype.buffer.BufferRegion;
import java.nio.ByteBuffer;
import java.util.Random;
import java.util.stream.LongStream;

/** Layouts that programs send: four simple ones, and others modelled on DDTBench's patterns. */
public enum Shape {
  /** Every second double. */
  STRIDE2,
  /** Short rows of a face of a 3-D array. */
  FACE,
  /** Single doubles at irregular places. */
  GATHER,
  /** C structs with padding, in a direct buffer. */
  PADDED_STRUCT,
  /** Halos three floats thick, of four 3-D fields. */
  WRF,
  /** Two faces of a 4-D lattice of three complex floats. */
  MILC,
  /** The face of a 3-D array of five doubles that is across its rows. */
  NAS_LU,
  /** The face of a 3-D array of doubles that is across its rows. */
  NAS_MG,
  /** The positions, and four more properties, of a list of atoms. */
  LAMMPS,
  /** Triples of floats at a list of mesh points. */
  SPECFEM3D,
  /** A matrix of complex doubles, column by column. */
  FFT_TRANSPOSE,
  /** Runs of one to eight doubles. */
  UNEVEN_RUNS,
  /** A column of a {@code double[][]}. */
  NESTED_COLUMN,
  /** The inside of a {@code double[][]}. */
  NESTED_BLOCK;

  private static final TypeMap BYTE = TypeMap.of(Primitive.BYTE);
  private static final TypeMap INT = TypeMap.of(Primitive.INT);
  private static final TypeMap FLOAT = TypeMap.of(Primitive.FLOAT);
  private static final TypeMap DOUBLE = TypeMap.of(Primitive.DOUBLE);

  /** One message of this shape, in a new buffer. */
  public BufferRegion region() {
    TypeMap type = type();
    int bytes = Math.toIntExact(type.trueLowerBound() + type.trueExtent());
    Object buffer =
        switch (this) {
          case PADDED_STRUCT -> ByteBuffer.allocateDirect(bytes);
          case NESTED_COLUMN, NESTED_BLOCK -> new double[1024][128];
          case WRF, MILC, SPECFEM3D -> new float[bytes / Float.BYTES];
          default -> new double[bytes / Double.BYTES];
        };
    var region = new BufferRegion();
    region.bindTarget(buffer, 0, 1, type);
    return region;
  }

  private TypeMap type() {
    return switch (this) {
      case STRIDE2 -> TypeMap.vector(16384, 1, 2, DOUBLE);
      case FACE -> TypeMap.vector(4096, 5, 40, DOUBLE);
      case GATHER ->
          TypeMap.indexedBlock(
              1, LongStream.range(0, 8192).map(i -> 4 * i + i * i % 3).toArray(), DOUBLE);
      case PADDED_STRUCT ->
          TypeMap.contiguous(8192, struct(longs(0, 4, 8, 12, 16), BYTE, FLOAT, BYTE, FLOAT, INT));
      case WRF -> TypeMap.contiguous(4, box(longs(24, 40, 50), longs(24, 34, 3), FLOAT));
      case MILC -> TypeMap.hvector(2, 1, 24 * 8192, TypeMap.vector(256, 48, 192, FLOAT));
      case NAS_LU -> box(longs(64, 64, 16, 5), longs(62, 62, 1, 5), DOUBLE);
      case NAS_MG -> box(longs(66, 66, 34), longs(64, 64, 1), DOUBLE);
      case LAMMPS -> atoms();
      case SPECFEM3D -> TypeMap.indexedBlock(1, chosen(), TypeMap.contiguous(3, FLOAT));
      case FFT_TRANSPOSE ->
          TypeMap.contiguous(256, TypeMap.resized(TypeMap.vector(256, 2, 512, DOUBLE), 0, 16));
      case UNEVEN_RUNS ->
          TypeMap.indexed(
              new Random(1).longs(4096, 1, 9).toArray(),
              LongStream.range(0, 4096).map(i -> 10 * i).toArray(),
              DOUBLE);
      case NESTED_COLUMN -> TypeMap.vector(1024, 1, 128, DOUBLE);
      case NESTED_BLOCK -> box(longs(1024, 128), longs(256, 64), DOUBLE);
    };
  }

  private static TypeMap atoms() {
    TypeMap positions = TypeMap.indexedBlock(1, chosen(), TypeMap.contiguous(3, DOUBLE));
    TypeMap property = TypeMap.indexedBlock(1, chosen(), DOUBLE);
    long[] at = LongStream.of(0, 3, 4, 5, 6).map(arrays -> arrays * 16384 * 8).toArray();
    return struct(at, positions, property, property, property, property);
  }

  /** A quarter of 16,384 places, in order. */
  private static long[] chosen() {
    return new Random(1).longs(0, 16384).distinct().limit(4096).sorted().toArray();
  }

  private static TypeMap box(long[] sizes, long[] subsizes, TypeMap element) {
    return TypeMap.subarray(sizes, subsizes, new long[sizes.length], Order.ROW_MAJOR, element);
  }

  private static TypeMap struct(long[] at, TypeMap... fields) {
    return TypeMap.struct(LongStream.of(at).map(_ -> 1).toArray(), at, fields);
  }
}
