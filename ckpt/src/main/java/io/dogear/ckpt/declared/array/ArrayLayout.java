package io.dogear.ckpt.declared.array;

import static java.util.Objects.requireNonNull;

import io.dogear.base.encoding.Decoder;
import io.dogear.base.encoding.Encoder;
import io.dogear.datatype.Primitive;
import java.util.Arrays;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What all ranks must agree on about a global array. A layout may be invalid: see {@link #fault}.
 *
 * @param elementName the element type's name in Java
 * @param chunk the cell of the grid along which blocks are divided for storage
 */
@SuppressWarnings("ArrayRecordComponent") // Nothing changes the arrays of a layout.
public record ArrayLayout(String name, String elementName, long[] shape, long[] chunk) {
  private static final long DEFAULT_CHUNK_ELEMENTS = 1 << 17;

  // Each piece costs about as much as copying a small chunk.
  private static final long SMALL_CHUNK_ELEMENTS = 1 << 9;
  private static final long MAX_SMALL_CHUNKS = 1 << 16;

  private static final Map<String, Primitive> ELEMENTS =
      Map.of(
          "boolean", Primitive.BOOLEAN,
          "byte", Primitive.BYTE,
          "char", Primitive.CHAR,
          "short", Primitive.SHORT,
          "int", Primitive.INT,
          "long", Primitive.LONG,
          "float", Primitive.FLOAT,
          "double", Primitive.DOUBLE);

  /** Chunks that are close to cubes, so that no other decomposition reads much that it skips. */
  public static long[] defaultChunk(long[] shape) {
    long[] chunk = Arrays.stream(shape).map(length -> Math.max(1, length)).toArray();
    while (product(chunk) > DEFAULT_CHUNK_ELEMENTS) {
      int longest = 0;
      for (int d = 1; d < chunk.length; d++) {
        longest = chunk[d] > chunk[longest] ? d : longest;
      }
      chunk[longest] = Math.ceilDiv(chunk[longest], 2);
    }
    return chunk;
  }

  private static double product(long[] lengths) {
    return Arrays.stream(lengths).asDoubleStream().reduce(1, (a, b) -> a * b);
  }

  /** The element type of a valid layout. */
  public Primitive element() {
    return requireNonNull(ELEMENTS.get(elementName));
  }

  /** The name of the part in which a rank stores its blocks. */
  String partName() {
    return "array " + name;
  }

  /** What is wrong with this layout, or null. */
  @Nullable String fault() {
    if (!ELEMENTS.containsKey(elementName)) {
      return "its element type must be primitive, not " + elementName;
    }
    if (shape.length == 0 || Arrays.stream(shape).anyMatch(length -> length < 0)) {
      return "its shape needs a dimension and no negative length, not " + Arrays.toString(shape);
    }
    if (product(Arrays.stream(shape).map(length -> Math.max(1, length)).toArray()) > 0x1p59) {
      return "its shape " + Coordinates.shape(shape) + " has more than 2^59 elements";
    }
    if (chunk.length != shape.length || Arrays.stream(chunk).anyMatch(length -> length < 1)) {
      return "its chunk shape needs a positive length for each dimension of %s, not %s"
          .formatted(Coordinates.shape(shape), Arrays.toString(chunk));
    }
    double cell = product(Hyperslab.whole(shape).each(d -> Math.min(shape[d], chunk[d])));
    if (cell < SMALL_CHUNK_ELEMENTS && product(shape) > cell * MAX_SMALL_CHUNKS) {
      return "its chunk shape %s is too small for %s; use chunks of at least %d elements"
          .formatted(Coordinates.shape(chunk), Coordinates.shape(shape), SMALL_CHUNK_ELEMENTS);
    }
    return null;
  }

  void write(Encoder out) {
    out.putString(name).putString(elementName);
    Coordinates.write(out, shape);
    Coordinates.write(out, chunk);
  }

  static ArrayLayout read(Decoder in) {
    return new ArrayLayout(
        in.getString(), in.getString(), Coordinates.read(in), Coordinates.read(in));
  }

  /** The shape and element type, such as {@code 8x5 int}. */
  @Override
  public String toString() {
    return Coordinates.shape(shape) + " " + elementName;
  }
}
