package mpi;

import static io.dogear.datatype.TypeMap.longs;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.datatype.DatatypeException;
import io.dogear.datatype.Primitive;
import io.dogear.datatype.TypeMap;
import io.dogear.messaging.ErrorClass;
import io.dogear.messaging.MpiErrorException;
import io.dogear.messaging.dialect.Dialect;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The layout of one item of data. A type can be used as soon as it is made, without a commit.
 *
 * <p>An element is one value of the primitive that the type is made of, or a byte if the type mixes
 * several. The extent is the step from one item to the next. A size or bound that does not fit an
 * int is returned as {@link MPI#UNDEFINED}.
 */
public final class Datatype implements Freeable, Cloneable {
  /** Every predefined type, once {@link MPI} is initialised. */
  static final List<Datatype> PREDEFINED = new ArrayList<>();

  // Traits, which a type passes on to those made from it. Their values are stored.
  /** Open MPI's getters count this type's bytes, and not its elements. */
  static final int IN_BYTES = 1;

  /** This type's pairs of elements are complex numbers. */
  static final int COMPLEX = 2;

  /** MPJ Express has no such type, so its way to count displacements does not apply. */
  static final int BEYOND_MPJ = 4;

  private static final TypeMap BYTE = TypeMap.of(Primitive.BYTE);

  /** MPJ Express's number for the element type: 1 for BYTE to 9 for PACKED, and 12 for OBJECT. */
  public int baseType;

  private final Attributes attributes = new Attributes();
  private final boolean predefined;
  private TypeMap map = BYTE;

  /** The element type, which is null for a type of nothing but bounds. */
  private @Nullable TypeMap base;

  private int traits;
  private boolean freed;

  Datatype() {
    predefined = false;
  }

  private Datatype(boolean predefined, TypeMap map, @Nullable TypeMap base, int traits) {
    this.predefined = predefined;
    this.map = map;
    this.base = base;
    this.traits = traits;
    int id = base == null ? -2 : base.predefinedId();
    baseType = base != null && base.holdsObjects() ? 12 : id + 1;
  }

  static Datatype predefined(String name, TypeMap map, @Nullable Primitive element, int traits) {
    Datatype type = new Datatype(true, map, element == null ? null : TypeMap.of(element), traits);
    type.attributes.name("MPI_".concat(name));
    PREDEFINED.add(type);
    return type;
  }

  static Datatype primitive(String name, Primitive primitive) {
    return predefined(name, TypeMap.of(primitive), primitive, 0);
  }

  static Datatype pair(String name, Primitive element, int traits) {
    return predefined(name, TypeMap.contiguous(2, TypeMap.of(element)), element, traits);
  }

  /** A value and an int, laid out as C does. */
  static Datatype withIndex(String name, Primitive value) {
    long[] displacements = {0, Math.max(value.bytes(), Integer.BYTES)};
    TypeMap[] members = {TypeMap.of(value), TypeMap.of(Primitive.INT)};
    TypeMap map = TypeMap.struct(new long[] {1, 1}, displacements, members);
    return predefined(name, map, Primitive.BYTE, IN_BYTES | BEYOND_MPJ);
  }

  static Datatype nullType() {
    Datatype type = predefined("DATATYPE_NULL", BYTE, null, 0);
    type.freed = true;
    return type;
  }

  /** The datatype with this layout, such as one from a block decomposition. */
  public static Datatype of(TypeMap layout) {
    Primitive element = layout.uniformPrimitive();
    return new Datatype(false, layout, element == null ? BYTE : TypeMap.of(element), BEYOND_MPJ);
  }

  /** This type's layout, with all displacements in bytes. */
  public TypeMap typeMap() {
    return mapOf(OpenMpi.typeMap, this);
  }

  /** A type of count items of the old type, one after another. */
  public static Datatype createContiguous(int count, Datatype old) {
    return derive(OpenMpi.createContiguous, old, 0, map -> TypeMap.contiguous(count, map));
  }

  /** A type of count items of the old type, one after another. */
  public static Datatype Contiguous(int count, Datatype old) {
    return derive(MpiJava.Contiguous, old, 0, map -> TypeMap.contiguous(count, map));
  }

  /** A type of count blocks of blockLength items, with a stride in extents of the old type. */
  public static Datatype createVector(int count, int blockLength, int stride, Datatype old) {
    return derive(
        OpenMpi.createVector, old, 0, map -> TypeMap.vector(count, blockLength, stride, map));
  }

  /** A type of count blocks of blockLength items, with a stride in extents of the old type. */
  public static Datatype Vector(int count, int blockLength, int stride, Datatype old) {
    return derive(MpiJava.Vector, old, 0, map -> TypeMap.vector(count, blockLength, stride, map));
  }

  /** A type of count blocks of blockLength items, with a stride in bytes. */
  public static Datatype createHVector(int count, int blockLength, int stride, Datatype old) {
    return derive(
        OpenMpi.createHVector, old, 0, map -> TypeMap.hvector(count, blockLength, stride, map));
  }

  /** A type of count blocks of blockLength items, with a stride in elements. */
  public static Datatype Hvector(int count, int blockLength, int stride, Datatype old) {
    return derive(
        MpiJava.Hvector,
        old,
        0,
        map -> TypeMap.hvector(count, blockLength, old.bytes(stride), map));
  }

  /** A type of blocks with lengths in items, at displacements in extents of the old type. */
  public static Datatype createIndexed(int[] blockLengths, int[] displacements, Datatype old) {
    return derive(
        OpenMpi.createIndexed,
        old,
        0,
        map -> TypeMap.indexed(longs(blockLengths), longs(displacements), map));
  }

  /** A type of blocks with lengths in items, at displacements in extents of the old type. */
  public static Datatype Indexed(int[] blockLengths, int[] displacements, Datatype old) {
    return derive(
        MpiJava.Indexed,
        old,
        0,
        map -> TypeMap.indexed(longs(blockLengths), longs(displacements), map));
  }

  /** A type of blocks with lengths in items, at displacements in bytes. */
  public static Datatype createHIndexed(int[] blockLengths, int[] displacements, Datatype old) {
    return derive(
        OpenMpi.createHIndexed,
        old,
        0,
        map -> TypeMap.hindexed(longs(blockLengths), longs(displacements), map));
  }

  /** A type of blocks with lengths in items, at displacements in elements. */
  public static Datatype Hindexed(int[] blockLengths, int[] displacements, Datatype old) {
    return derive(
        MpiJava.Hindexed,
        old,
        0,
        map -> TypeMap.hindexed(longs(blockLengths), scaled(displacements, old.bytes(1)), map));
  }

  /** A type of blocks of blockLength items, at displacements in extents of the old type. */
  public static Datatype createIndexedBlock(int blockLength, int[] displacements, Datatype old) {
    return derive(
        OpenMpi.createIndexedBlock,
        old,
        BEYOND_MPJ,
        map -> TypeMap.indexedBlock(blockLength, longs(displacements), map));
  }

  /** A type of blocks of different types, with lengths in items, at displacements in bytes. */
  public static Datatype createStruct(int[] blockLengths, int[] displacements, Datatype[] types) {
    return combine(OpenMpi.createStruct, blockLengths, displacements, types);
  }

  /**
   * A type of blocks of different types, with lengths in items. Displacements are in elements, or
   * in bytes if the types are made of different primitives.
   */
  public static Datatype Struct(int[] blockLengths, int[] displacements, Datatype[] types) {
    return combine(MpiJava.Struct, blockLengths, displacements, types);
  }

  /** A type with the old type's data, but this lower bound and extent, in bytes. */
  public static Datatype createResized(Datatype old, int lb, int extent) {
    return derive(OpenMpi.createResized, old, BEYOND_MPJ, map -> TypeMap.resized(map, lb, extent));
  }

  /** A type with the old type's data, but this lower bound and extent, in elements. */
  public static Datatype Resized(Datatype old, int lb, int extent) {
    return derive(
        MpiJava.Resized,
        old,
        BEYOND_MPJ,
        map -> TypeMap.resized(map, old.bytes(lb), old.bytes(extent)));
  }

  /**
   * A type for a box within an array that is in {@link MPI#ORDER_C} or {@link MPI#ORDER_FORTRAN}.
   * Sizes and starts are in items of the old type.
   */
  public static Datatype createSubarray(
      int[] sizes, int[] subsizes, int[] starts, int order, Datatype old) {
    return derive(
        OpenMpi.createSubarray,
        old,
        BEYOND_MPJ,
        map ->
            TypeMap.subarray(
                longs(sizes), longs(subsizes), longs(starts), ArrayLayouts.order(order), map));
  }

  /**
   * A type for one rank's share of an array that is dealt out over a grid of ranks by the {@code
   * MPI.DISTRIBUTE_} rules. Sizes and block lengths are in items of the old type.
   */
  public static Datatype createDarray(
      int size,
      int rank,
      int[] sizes,
      int[] distributions,
      int[] blockLengths,
      int[] grid,
      int order,
      Datatype old) {
    return derive(
        OpenMpi.createDarray,
        old,
        BEYOND_MPJ,
        map ->
            TypeMap.darray(
                size,
                rank,
                longs(sizes),
                ArrayLayouts.distributions(distributions, blockLengths),
                grid,
                ArrayLayouts.order(order),
                map));
  }

  /** A copy, with the same attributes. */
  public Datatype dup() {
    Datatype copy = derive(OpenMpi.dup, this, 0, UnaryOperator.identity());
    attributes.copyTo(copy.attributes);
    return copy;
  }

  @Override
  public Datatype clone() {
    return dup();
  }

  /** Checks that the type has not been freed. It is ready for use without this. */
  public void commit() {
    mapOf(OpenMpi.commit, this);
  }

  /** Checks that the type has not been freed. It is ready for use without this. */
  public void Commit() {
    mapOf(MpiJava.Commit, this);
  }

  /** Makes this the null type. A predefined type is left as it is. */
  @Override
  public void free() {
    freed |= !predefined;
  }

  /** Does nothing. It is public because programs for mpiJava call it to free the handle. */
  @Override
  @SuppressWarnings({"removal", "Finalize"})
  public void finalize() {}

  /** Whether this is {@link MPI#DATATYPE_NULL} or was freed. */
  public boolean isNull() {
    return freed;
  }

  /** The data in an item, in elements; in bytes for createStruct and value-index types. */
  public int getSize() {
    return count(mapOf(OpenMpi.getSize, this).size(), openMpiElement());
  }

  /** The lower bound, in elements; in bytes for createStruct and value-index types. */
  public int getLb() {
    return count(mapOf(OpenMpi.getLb, this).lowerBound(), openMpiElement());
  }

  /** The step between items, in elements; in bytes for createStruct and value-index types. */
  public int getExtent() {
    return count(mapOf(OpenMpi.getExtent, this).extent(), openMpiElement());
  }

  /** Where the data starts, in elements; in bytes for createStruct and value-index types. */
  public int getTrueLb() {
    return count(mapOf(OpenMpi.getTrueLb, this).trueLowerBound(), openMpiElement());
  }

  /** The span of the data, in elements; in bytes for createStruct and value-index types. */
  public int getTrueExtent() {
    return count(mapOf(OpenMpi.getTrueExtent, this).trueExtent(), openMpiElement());
  }

  /** The amount of data in an item, in elements. */
  public int Size() {
    return count(mapOf(MpiJava.Size, this).size(), element());
  }

  /** The distance from one item to the next, in elements. */
  public int Extent() {
    return count(mapOf(MpiJava.Extent, this).extent(), element());
  }

  /** The lower bound, in elements. */
  public int Lb() {
    return count(mapOf(MpiJava.Lb, this).lowerBound(), element());
  }

  /** The upper bound, in elements. */
  public int Ub() {
    return count(mapOf(MpiJava.Ub, this).upperBound(), element());
  }

  /** MPJ Express's number for the element type: 1 for BYTE to 9 for PACKED, and 12 for OBJECT. */
  public int getType() {
    return baseType;
  }

  /** The size of one element, in bytes. */
  public int getByteSize() {
    return element().bytes();
  }

  /** Gives the type a name. */
  public void setName(String name) {
    attributes.name(name);
  }

  /** The type's name, or an empty string. */
  public String getName() {
    return attributes.name();
  }

  /** A new key for attributes. */
  public static int createKeyval() {
    return Session.createKey();
  }

  /** Frees a key for attributes. Values that are already kept under the key stay. */
  public static void freeKeyval(int keyval) {
    Session.freeKey(keyval);
  }

  /** Keeps a reference to a value, under a key from {@link #createKeyval}. */
  public void setAttr(int keyval, @Nullable Object value) {
    attributes.set(OpenMpi.setAttr, null, keyval, value);
  }

  /** The value kept under a key, or null. */
  public @Nullable Object getAttr(int keyval) {
    return attributes.get(OpenMpi.getAttr, null, keyval);
  }

  /** Drops the value kept under a key. */
  public void deleteAttr(int keyval) {
    attributes.delete(OpenMpi.deleteAttr, null, keyval);
  }

  static TypeMap mapOf(@Nullable Datatype type) {
    TypeMap map = mapOrNull(type);
    if (map == null) {
      throw new MpiErrorException(ErrorClass.TYPE, "the datatype is null or was freed");
    }
    return map;
  }

  static @Nullable TypeMap mapOrNull(@Nullable Datatype type) {
    return type == null || type.freed ? null : type.map;
  }

  static TypeMap mapOf(MpiMethod method, @Nullable Datatype type) {
    try {
      return mapOf(type);
    } catch (MpiErrorException failure) {
      throw Errors.raise(method, null, failure);
    }
  }

  static TypeMap[] mapsOf(Datatype[] types) {
    return Arrays.stream(types).map(Datatype::mapOf).toArray(TypeMap[]::new);
  }

  /** The layout, even if the type was freed while an operation uses it. */
  TypeMap layout() {
    return map;
  }

  Primitive element() {
    return Objects.requireNonNull(Objects.requireNonNullElse(base, BYTE).uniformPrimitive());
  }

  Primitive openMpiElement() {
    return (traits & IN_BYTES) == 0 || map.holdsObjects() ? element() : Primitive.BYTE;
  }

  static boolean isComplex(@Nullable Datatype type) {
    return type != null && (type.traits & COMPLEX) != 0;
  }

  /** The bytes in a unit of a collective's displacements. MPJ Express counts array elements. */
  long displacementUnit(Dialect dialect) {
    return dialect == Dialect.MPI_JAVA && (traits & BEYOND_MPJ) == 0 ? bytes(1) : map.extent();
  }

  private long bytes(int elements) {
    return (long) elements * element().bytes();
  }

  private static int count(long bytes, Primitive unit) {
    long units = bytes / unit.bytes();
    return units == (int) units ? (int) units : MPI.UNDEFINED;
  }

  private static long[] scaled(int[] values, long factor) {
    return Arrays.stream(values).mapToLong(value -> value * factor).toArray();
  }

  private static Datatype derive(
      MpiMethod method, Datatype old, int traits, UnaryOperator<TypeMap> recipe) {
    try {
      return new Datatype(false, recipe.apply(mapOf(old)), old.base, old.traits | traits);
    } catch (MpiErrorException | DatatypeException failure) {
      throw Errors.raise(method, null, failure);
    }
  }

  private static Datatype combine(
      MpiMethod method, int[] lengths, int[] displacements, Datatype[] types) {
    try {
      TypeMap[] maps = mapsOf(types);
      TypeMap base = null;
      int traits = 0;
      for (Datatype type : types) {
        traits |= type.traits;
        if (base == null) {
          base = type.base;
        } else if (type.base != null && !type.base.equals(base)) {
          base = BYTE;
          traits |= BEYOND_MPJ;
        }
      }
      boolean mpiJava = method.dialect() == Dialect.MPI_JAVA;
      long unit = mpiJava && base != null ? base.size() : 1;
      TypeMap map = TypeMap.struct(longs(lengths), scaled(displacements, unit), maps);
      return new Datatype(false, map, base, mpiJava ? traits : traits | IN_BYTES | BEYOND_MPJ);
    } catch (MpiErrorException | DatatypeException failure) {
      throw Errors.raise(method, null, failure);
    }
  }

  void saveRecord(RecordWriter out) {
    attributes.save(out);
    if (!predefined) {
      out.writeReference(map, "layout");
      out.writeReference(base, "element");
      out.writeInt(traits);
      out.writeInt(baseType);
      out.writeBoolean(freed);
    }
  }

  void loadRecord(RecordReader in) {
    attributes.load(in);
    if (!predefined) {
      map = in.read(TypeMap.class);
      base = in.readNullable(TypeMap.class);
      traits = in.readInt();
      baseType = in.readInt();
      freed = in.readBoolean();
    }
  }
}
