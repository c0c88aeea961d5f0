package io.dogear.datatype;

import io.dogear.datatype.DatatypeException.Problem;
import io.dogear.datatype.plan.TypePlans;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An MPI datatype: a sequence of primitives, each at a displacement in bytes.
 *
 * <p>It is immutable, and ready for use as soon as it is made. Two are equal if they were made by
 * the same calls. Every factory throws {@link DatatypeException} for a bad argument, and for a size
 * or bound that does not fit a {@code long}.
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

  final ConstructorCall recipe;
  final TypeBounds geometry;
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

  private TypeMap(ConstructorCall recipe) {
    this.recipe = recipe;
    int deepest = 0;
    for (TypeMap child : recipe.children) {
      deepest = Math.max(deepest, child.depth + 1);
    }
    if (deepest > MAX_DEPTH) {
      throw recipe.refusal(Problem.TYPE, "types nest at most " + MAX_DEPTH + " deep");
    }
    depth = deepest;
    geometry = recipe.geometry();
    size = geometry.plan.size();
    extent = geometry.extent();
    trueLowerBound = geometry.trueLowerBound();
    trueExtent = geometry.trueUpperBound() - trueLowerBound;
    boolean dense = geometry.plan.isRun() && extent == size;
    plans = new TypePlans(geometry.start, geometry.plan, geometry.plan.endless(extent), dense);
    signature = TypeSignature.of(recipe, size);
    uniform = signature.uniform;
    predefinedId = recipe.combiner == Combiner.PRIMITIVE ? (int) recipe.scalars[0] : -1;
    hash = recipe.contentHash();
  }

  static TypeMap make(Combiner combiner, long[] scalars, long[][] lists, TypeMap... children) {
    if (combiner == Combiner.PRIMITIVE) {
      return of(Primitive.withId(scalars[0]));
    }
    var recipe = new ConstructorCall(combiner, scalars, lists, children);
    try {
      return new TypeMap(recipe);
    } catch (ArithmeticException e) {
      throw recipe.refusal(Problem.COUNT, "the type's size or bounds overflow 64 bits");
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

  /** Widens the {@code int[]} arguments of MPI's Java APIs for the factories here. */
  public static long[] longs(int... values) {
    long[] wide = new long[values.length];
    for (int i = 0; i < values.length; i++) {
      wide[i] = values[i];
    }
    return wide;
  }

  /** One value of a primitive; always the same instance. */
  public static TypeMap of(Primitive primitive) {
    return PREDEFINED[primitive.id];
  }

  /** The type whose {@link #predefinedId} this is. */
  public static TypeMap predefined(int id) {
    return id >= 0 && id < PREDEFINED.length ? PREDEFINED[id] : of(Primitive.withId(id));
  }

  /** Copies of {@code old}, each an extent after the last. */
  public static TypeMap contiguous(long count, TypeMap old) {
    return make(Combiner.CONTIGUOUS, scalars(count), NO_LISTS, old);
  }

  /** Equally spaced blocks; the stride is in extents of {@code old}. */
  public static TypeMap vector(long count, long blockLength, long stride, TypeMap old) {
    return make(Combiner.VECTOR, scalars(count, blockLength, stride), NO_LISTS, old);
  }

  /** Equally spaced blocks; the stride is in bytes. */
  public static TypeMap hvector(long count, long blockLength, long strideBytes, TypeMap old) {
    return make(Combiner.HVECTOR, scalars(count, blockLength, strideBytes), NO_LISTS, old);
  }

  /** Blocks at displacements in extents of {@code old}. */
  public static TypeMap indexed(long[] blockLengths, long[] displacements, TypeMap old) {
    return make(Combiner.INDEXED, NO_SCALARS, lists(blockLengths, displacements), old);
  }

  /** Blocks at displacements in bytes. */
  public static TypeMap hindexed(long[] blockLengths, long[] displacementBytes, TypeMap old) {
    return make(Combiner.HINDEXED, NO_SCALARS, lists(blockLengths, displacementBytes), old);
  }

  /** Blocks of one length, at displacements in extents of {@code old}. */
  public static TypeMap indexedBlock(long blockLength, long[] displacements, TypeMap old) {
    return make(Combiner.INDEXED_BLOCK, scalars(blockLength), lists(displacements), old);
  }

  /** Blocks of different types, at displacements in bytes. Objects mix with no other primitive. */
  public static TypeMap struct(long[] blockLengths, long[] displacementBytes, TypeMap[] types) {
    return make(Combiner.STRUCT, NO_SCALARS, lists(blockLengths, displacementBytes), types.clone());
  }

  /** A box within an array, which may be empty. Its extent is that of the whole array. */
  public static TypeMap subarray(
      long[] sizes, long[] subsizes, long[] starts, Order order, TypeMap old) {
    return make(Combiner.SUBARRAY, scalars(code(order)), lists(sizes, subsizes, starts), old);
  }

  /**
   * The share of one rank in an array that is dealt out over a row-major grid of ranks. Its extent
   * is that of the whole array.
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

  /** The same entries with new bounds, in bytes, which stick in every type made from this one. */
  public static TypeMap resized(TypeMap old, long lowerBound, long extent) {
    return make(Combiner.RESIZED, scalars(lowerBound, extent), NO_LISTS, old);
  }

  /** A type with the same entries and bounds. */
  public static TypeMap dup(TypeMap old) {
    return make(Combiner.DUP, NO_SCALARS, NO_LISTS, old);
  }

  /** The bytes of data in one item, without gaps. */
  public long size() {
    return size;
  }

  /** The lowest lower-bound marker, or without one the lowest displacement. */
  public long lowerBound() {
    return geometry.lowerBound;
  }

  /** The highest upper-bound marker, or without one the end of the data, padded for alignment. */
  public long upperBound() {
    return geometry.upperBound;
  }

  /** The distance from one item to the next; it can be zero or negative. */
  public long extent() {
    return extent;
  }

  /** The displacement of the lowest byte of data. */
  public long trueLowerBound() {
    return trueLowerBound;
  }

  /** The distance from the lowest byte of data to just past the highest. */
  public long trueExtent() {
    return trueExtent;
  }

  /** Whether its entries are objects, which are encoded rather than packed. */
  public boolean holdsObjects() {
    return uniform == Primitive.OBJECT;
  }

  /** For the result of {@link #of}, a number from 0 to 15 that never changes; otherwise -1. */
  public int predefinedId() {
    return predefinedId;
  }

  /** The primitive that all entries are, or null if they differ or it is made of none. */
  public @Nullable Primitive uniformPrimitive() {
    return uniform;
  }

  /** How many primitives that many packed bytes hold, or -1 if they end inside one. */
  public long elementsIn(long packedBytes) {
    return signature.elementsIn(packedBytes);
  }

  /**
   * Why a message cannot be received with a type, or null if it can. Only as much as both sides
   * hold is compared, since a short message is legal and a long one is a truncation.
   */
  public static @Nullable String mismatch(
      TypeMap sent, long sentCount, TypeMap receiving, long receiveCount) {
    return SignatureMatcher.mismatch(sent, sentCount, receiving, receiveCount);
  }

  /**
   * One item's layout with a letter for each byte, such as {@code B...FFFFB...FFFFIIII}. One that
   * is longer than {@code maxChars} is cut short and ends in {@code >}.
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

  /** The descriptor: a versioned encoding that every later release reads. */
  public byte[] toBytes() {
    return descriptor().clone();
  }

  /** The type that a descriptor stands for. A damaged one gets a {@link DatatypeException}. */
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

  @Override
  public boolean equals(@Nullable Object other) {
    return this == other
        || (other instanceof TypeMap that
            && hash == that.hash
            && Arrays.equals(descriptor(), that.descriptor()));
  }

  @Override
  public int hashCode() {
    return hash;
  }

  /** The constructor tree, with long lists abridged. */
  @Override
  public String toString() {
    return TypeListing.tree(this);
  }
}
