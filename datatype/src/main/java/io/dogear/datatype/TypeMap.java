package io.dogear.datatype;

import io.dogear.datatype.DatatypeException.Problem;
import io.dogear.datatype.plan.PrimitiveVisitor;
import io.dogear.datatype.plan.TypePlans;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An MPI datatype: a sequence of primitives, each at a displacement in bytes. One copy of that
 * sequence is an <em>item</em>, and a message's count is a number of items.
 *
 * <p>Sizes, bounds and extents are in bytes, where an {@link Primitive#OBJECT} counts as one byte.
 * A type map is immutable, and needs no commit. Every factory throws {@link DatatypeException} for
 * a bad argument, and for a size or bound that does not fit a {@code long}.
 */
public final class TypeMap {
  /** How deeply constructors may nest, which bounds every recursion over a type. */
  static final int MAX_DEPTH = 256;

  private static final long[] NO_SCALARS = {};
  private static final long[][] NO_LISTS = {};
  private static final TypeMap[] PREDEFINED = new TypeMap[Primitive.values().length];

  static {
    TypePlans.register(
        new TypePlans.Accessor() {
          @Override
          public TypePlans plansOf(Object typeMap) {
            return ((TypeMap) typeMap).plans;
          }

          @Override
          public void walkPrimitives(Object typeMap, long from, long to, PrimitiveVisitor visitor) {
            ((TypeMap) typeMap).signature.walk(from, to, visitor);
          }
        });
    for (Primitive p : Primitive.values()) {
      PREDEFINED[p.id] =
          new TypeMap(new ConstructorCall(Combiner.PRIMITIVE, scalars(p.id), NO_LISTS));
    }
  }

  /** mpiJava's {@code MPI.LB}: takes no space, and fixes the lower bound of a struct. */
  public static final TypeMap LB = make(Combiner.LOWER_MARKER, NO_SCALARS, NO_LISTS);

  /** mpiJava's {@code MPI.UB}: takes no space, and fixes the upper bound of a struct. */
  public static final TypeMap UB = make(Combiner.UPPER_MARKER, NO_SCALARS, NO_LISTS);

  final ConstructorCall call;
  final TypeBounds bounds;
  final TypeSignature signature;

  private final TypePlans plans;

  // Copied out of the parts above, so that binding a buffer reads one object.
  private final long size;
  private final long extent;
  private final long trueLowerBound;
  private final long trueExtent;
  private final @Nullable Primitive uniform;
  private final int predefinedId;
  private final int depth;
  private final int hash;
  private volatile byte @Nullable [] descriptor;

  private TypeMap(ConstructorCall call) {
    this.call = call;
    int deepest = 0;
    for (TypeMap child : call.children) {
      deepest = Math.max(deepest, child.depth + 1);
    }
    if (deepest > MAX_DEPTH) {
      throw call.refusal(Problem.TYPE, "types nest at most " + MAX_DEPTH + " deep");
    }
    depth = deepest;
    bounds = call.bounds();
    size = bounds.plan.size();
    extent = bounds.extent();
    trueLowerBound = bounds.trueLowerBound();
    trueExtent = bounds.trueUpperBound() - trueLowerBound;
    boolean dense = bounds.plan.isRun() && extent == size;
    plans = new TypePlans(bounds.start, bounds.plan, bounds.plan.endless(extent), dense);
    signature = TypeSignature.of(call, size);
    uniform = signature.uniform;
    predefinedId = call.combiner == Combiner.PRIMITIVE ? (int) call.scalars[0] : -1;
    hash = call.contentHash();
  }

  static TypeMap make(Combiner combiner, long[] scalars, long[][] lists, TypeMap... children) {
    if (combiner == Combiner.PRIMITIVE) {
      return of(Primitive.withId(scalars[0]));
    }
    var call = new ConstructorCall(combiner, scalars, lists, children);
    try {
      return new TypeMap(call);
    } catch (ArithmeticException e) {
      throw call.refusal(Problem.COUNT, "the type's size or bounds overflow 64 bits");
    }
  }

  private static long[] scalars(long... values) {
    return values;
  }

  private static long[][] lists(long[]... lists) {
    for (int i = 0; i < lists.length; i++) {
      lists[i] = lists[i].clone();
    }
    return lists;
  }

  /** Copies {@code int} values into a {@code long[]}, which the factories of this class take. */
  public static long[] longs(int... values) {
    long[] wide = new long[values.length];
    for (int i = 0; i < values.length; i++) {
      wide[i] = values[i];
    }
    return wide;
  }

  /** The type of one value of a primitive. Each primitive has a single instance. */
  public static TypeMap of(Primitive primitive) {
    return PREDEFINED[primitive.id];
  }

  /**
   * The type whose {@link #predefinedId} is {@code id}.
   *
   * @throws DatatypeException if no primitive has that id
   */
  public static TypeMap predefined(int id) {
    return id >= 0 && id < PREDEFINED.length ? PREDEFINED[id] : of(Primitive.withId(id));
  }

  /** {@code count} items of {@code old}, each one extent after the one before. */
  public static TypeMap contiguous(long count, TypeMap old) {
    return make(Combiner.CONTIGUOUS, scalars(count), NO_LISTS, old);
  }

  /**
   * Equally spaced blocks of equal length.
   *
   * @param count the number of blocks
   * @param blockLength the number of items of {@code old} in each block
   * @param stride the distance between the starts of two blocks, in extents of {@code old}
   */
  public static TypeMap vector(long count, long blockLength, long stride, TypeMap old) {
    return make(Combiner.VECTOR, scalars(count, blockLength, stride), NO_LISTS, old);
  }

  /** As {@link #vector}, but the distance between the starts of two blocks is in bytes. */
  public static TypeMap hvector(long count, long blockLength, long strideBytes, TypeMap old) {
    return make(Combiner.HVECTOR, scalars(count, blockLength, strideBytes), NO_LISTS, old);
  }

  /**
   * Blocks of any lengths at any displacements.
   *
   * @param blockLengths the number of items of {@code old} in each block
   * @param displacements where each block starts, in extents of {@code old}
   */
  public static TypeMap indexed(long[] blockLengths, long[] displacements, TypeMap old) {
    return make(Combiner.INDEXED, NO_SCALARS, lists(blockLengths, displacements), old);
  }

  /** As {@link #indexed}, but the displacements are in bytes. */
  public static TypeMap hindexed(long[] blockLengths, long[] displacementBytes, TypeMap old) {
    return make(Combiner.HINDEXED, NO_SCALARS, lists(blockLengths, displacementBytes), old);
  }

  /** As {@link #indexed}, but every block has {@code blockLength} items of {@code old}. */
  public static TypeMap indexedBlock(long blockLength, long[] displacements, TypeMap old) {
    return make(Combiner.INDEXED_BLOCK, scalars(blockLength), lists(displacements), old);
  }

  /**
   * Blocks that each have their own type. Objects cannot be mixed with other primitives.
   *
   * @param blockLengths the number of items in each block
   * @param displacementBytes where each block starts, in bytes
   * @param types the type of the items in each block
   */
  public static TypeMap struct(long[] blockLengths, long[] displacementBytes, TypeMap[] types) {
    return make(Combiner.STRUCT, NO_SCALARS, lists(blockLengths, displacementBytes), types.clone());
  }

  /**
   * A box within an array of items of {@code old}. The box may be empty. The extent of the new type
   * is that of the whole array.
   *
   * @param sizes the length of the array in each dimension, in items
   * @param subsizes the length of the box in each dimension, in items
   * @param starts the index at which the box starts in each dimension, counted from 0
   */
  public static TypeMap subarray(
      long[] sizes, long[] subsizes, long[] starts, Order order, TypeMap old) {
    return make(Combiner.SUBARRAY, scalars(code(order)), lists(sizes, subsizes, starts), old);
  }

  /**
   * One rank's share of an array of items of {@code old} that is distributed over a grid of ranks.
   * The extent of the new type is that of the whole array.
   *
   * @param ranks the number of ranks in the grid
   * @param rank the rank whose share is wanted; ranks number the grid in row-major order
   * @param sizes the length of the array in each dimension, in items
   * @param distributions how each dimension is distributed
   * @param grid the number of ranks along each dimension
   * @param order how the array lies in memory
   */
  public static TypeMap darray(
      int ranks,
      int rank,
      long[] sizes,
      Distribution[] distributions,
      int[] grid,
      Order order,
      TypeMap old) {
    long[] cyclic = Arrays.stream(distributions).mapToLong(d -> d.cyclic ? 1 : 0).toArray();
    long[] blocks = Arrays.stream(distributions).mapToLong(d -> d.block).toArray();
    long[][] lists = lists(sizes, cyclic, blocks, longs(grid));
    return make(Combiner.DARRAY, scalars(code(order), ranks, rank), lists, old);
  }

  private static long code(Order order) {
    return order == Order.COLUMN_MAJOR ? 1 : 0;
  }

  /**
   * The entries of {@code old} with a new lower bound and extent, both in bytes. The new bounds are
   * markers, which stay in every type that is made from this one.
   */
  public static TypeMap resized(TypeMap old, long lowerBound, long extent) {
    return make(Combiner.RESIZED, scalars(lowerBound, extent), NO_LISTS, old);
  }

  /** A type with the same entries and bounds as {@code old}. */
  public static TypeMap dup(TypeMap old) {
    return make(Combiner.DUP, NO_SCALARS, NO_LISTS, old);
  }

  /** The bytes of data in one item, without gaps. */
  public long size() {
    return size;
  }

  /** The lowest lower-bound marker, or without a marker the lowest displacement, in bytes. */
  public long lowerBound() {
    return bounds.lowerBound;
  }

  /**
   * The highest upper-bound marker, in bytes. Without a marker it is the end of the data, raised
   * until the extent is a multiple of the size of the widest primitive.
   */
  public long upperBound() {
    return bounds.upperBound;
  }

  /** The distance in bytes from one item to the next, which can be zero or negative. */
  public long extent() {
    return extent;
  }

  /** The displacement in bytes of the lowest byte of data, whatever the markers say. */
  public long trueLowerBound() {
    return trueLowerBound;
  }

  /** The distance in bytes from the lowest byte of data to just past the highest. */
  public long trueExtent() {
    return trueExtent;
  }

  /** Whether the entries are objects, which are serialised and not packed. */
  public boolean holdsObjects() {
    return uniform == Primitive.OBJECT;
  }

  /**
   * For a result of {@link #of}, a number from 0 to 15 that is the same in every release. For any
   * other type it is -1.
   */
  public int predefinedId() {
    return predefinedId;
  }

  /** The primitive of all entries, or null if the entries differ or there are none. */
  public @Nullable Primitive uniformPrimitive() {
    return uniform;
  }

  /**
   * The number of primitives in the first {@code packedBytes} bytes of packed items, or -1 if those
   * bytes end inside a primitive.
   */
  public long elementsIn(long packedBytes) {
    return signature.elementsIn(packedBytes);
  }

  /**
   * Says why a message cannot be received with a type, or returns null if it can. Both counts are
   * in items. Only as many primitives as both sides hold are compared, since a short message is
   * legal and a long message is a truncation.
   */
  public static @Nullable String mismatch(
      TypeMap sent, long sentCount, TypeMap receiving, long receiveCount) {
    return SignatureMatcher.mismatch(sent, sentCount, receiving, receiveCount);
  }

  /**
   * Draws one item with a letter for each byte of data and a dot for each byte of gap, such as
   * {@code B...FFFFB...FFFFIIII}. A drawing of more than {@code maxChars} characters is truncated
   * and ends in {@code >}.
   */
  public String picture(int maxChars) {
    return LayoutDiagram.of(this, maxChars);
  }

  /**
   * The first {@code limit} whole primitives in packed items of this type, boxed. A type that holds
   * objects has none.
   */
  public List<Object> values(byte[] packed, int limit) {
    return TypeListing.values(this, packed, limit);
  }

  /** Encodes this type as its descriptor, which every later release can read. */
  public byte[] toBytes() {
    return descriptor().clone();
  }

  /**
   * Decodes what {@link #toBytes} returned.
   *
   * @throws DatatypeException if the descriptor is damaged
   */
  public static TypeMap fromBytes(byte[] descriptor) {
    return DescriptorReader.read(descriptor);
  }

  private byte[] descriptor() {
    byte[] bytes = descriptor;
    if (bytes == null) {
      bytes = DescriptorWriter.write(this);
      descriptor = bytes;
    }
    return bytes;
  }

  /** Whether both types were made by the same factory calls with the same arguments. */
  @Override
  public boolean equals(@Nullable Object other) {
    return this == other
        || (other instanceof TypeMap that
            && hash == that.hash
            && Arrays.equals(descriptor(), that.descriptor()));
  }

  /** A hash of the factory calls that made this type. */
  @Override
  public int hashCode() {
    return hash;
  }

  /** The factory calls that made this type, with long lists abridged. */
  @Override
  public String toString() {
    return TypeListing.tree(this);
  }
}
