package io.dogear.datatype;

import io.dogear.datatype.DatatypeException.Problem;
import java.util.Arrays;

/** One call of a type constructor, as it was made. Nothing changes its arrays. */
final class ConstructorCall {
  final Combiner combiner;
  final long[] scalars;
  final long[][] lists;
  final TypeMap[] children;

  ConstructorCall(Combiner combiner, long[] scalars, long[][] lists, TypeMap... children) {
    this.combiner = combiner;
    this.scalars = scalars;
    this.lists = lists;
    this.children = children;
    for (int i = 1; i < lists.length; i++) {
      requireEntries(combiner.lists.get(i), lists[i].length, listLength());
    }
    requireEntries("types", children.length, combiner.children(listLength()));
  }

  private void requireEntries(String list, int found, int expected) {
    if (found != expected) {
      throw refusal(
          Problem.ARGUMENT, "'" + list + "' has " + found + " entries, but needs " + expected);
    }
  }

  int listLength() {
    return lists.length == 0 ? 0 : lists[0].length;
  }

  DatatypeException refusal(Problem problem, String reason) {
    return new DatatypeException(problem, combiner.label + ": " + reason);
  }

  int contentHash() {
    int hash = 31 * combiner.code + Arrays.hashCode(scalars);
    return 31 * (31 * hash + Arrays.deepHashCode(lists)) + Arrays.hashCode(children);
  }

  /** What the call means: checks its arguments, and lays its entries out. */
  TypeBounds bounds() {
    return switch (combiner) {
      case PRIMITIVE -> TypeBounds.of(Primitive.withId(scalars[0]));
      case LOWER_MARKER -> TypeBounds.marker(true);
      case UPPER_MARKER -> TypeBounds.marker(false);
      case CONTIGUOUS -> old().contiguous(counted("count", scalars[0]));
      case VECTOR -> vector(old().extent());
      case HVECTOR -> vector(1);
      case INDEXED -> blocks(lists[1], old().extent());
      case HINDEXED, STRUCT -> blocks(lists[1], 1);
      case INDEXED_BLOCK -> blocks(lists[0], old().extent());
      case SUBARRAY -> ArrayGeometry.subarray(this);
      case DARRAY -> ArrayGeometry.darray(this);
      case RESIZED -> old().resized(scalars[0], scalars[1]);
      case DUP -> old();
    };
  }

  TypeBounds old() {
    return children[0].bounds;
  }

  private TypeBounds vector(long unit) {
    return old()
        .contiguous(counted("block length", scalars[1]))
        .repeated(counted("count", scalars[0]), Math.multiplyExact(scalars[2], unit));
  }

  private TypeBounds blocks(long[] displacements, long unit) {
    boolean sameLength = combiner == Combiner.INDEXED_BLOCK;
    long commonLength = sameLength ? counted("block length", scalars[0]) : 0;
    var joined = new TypeBounds.Joiner(displacements.length);
    TypeBounds block = TypeBounds.EMPTY;
    TypeBounds lastType = TypeBounds.EMPTY;
    long lastLength = -1;
    for (int i = 0; i < displacements.length; i++) {
      long length = sameLength ? commonLength : counted("block length", lists[0][i]);
      TypeBounds type = combiner == Combiner.STRUCT ? children[i].bounds : old();
      if (length != lastLength || type != lastType) {
        block = type.contiguous(length);
        lastLength = length;
        lastType = type;
      }
      joined.add(Math.multiplyExact(displacements[i], unit), block);
    }
    return joined.build();
  }

  private long counted(String what, long value) {
    if (value < 0) {
      throw refusal(Problem.COUNT, "the " + what + " is negative: " + value);
    }
    return value;
  }
}
