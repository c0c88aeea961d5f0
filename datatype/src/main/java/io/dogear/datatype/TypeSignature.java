package io.dogear.datatype;

import io.dogear.datatype.DatatypeException.Problem;
import io.dogear.datatype.plan.PrimitiveVisitor;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The endless sequence of primitives in packed items of a type. It is one primitive, or a period of
 * parts, each a whole number of periods of another signature.
 */
final class TypeSignature {
  private static final TypeSignature[] NO_PARTS = {};
  private static final long[] ORIGIN = {0};

  final @Nullable Primitive uniform;
  final TypeSignature[] parts;

  /** The bytes, and the primitives, before each part; the last entry is the period's total. */
  final long[] bytesBefore;

  private final long[] elementsBefore;

  private TypeSignature(
      @Nullable Primitive uniform,
      TypeSignature[] parts,
      long[] bytesBefore,
      long[] elementsBefore) {
    this.uniform = uniform;
    this.parts = parts;
    this.bytesBefore = bytesBefore;
    this.elementsBefore = elementsBefore;
  }

  static TypeSignature of(ConstructorCall call, long size) {
    if (call.combiner == Combiner.PRIMITIVE) {
      return new TypeSignature(Primitive.withId(call.scalars[0]), NO_PARTS, ORIGIN, ORIGIN);
    }
    if (call.combiner == Combiner.STRUCT && size > 0) {
      return ofStruct(call);
    }
    return call.children.length == 1
        ? call.children[0].signature
        : new TypeSignature(null, NO_PARTS, ORIGIN, ORIGIN);
  }

  private static TypeSignature ofStruct(ConstructorCall call) {
    var parts = new TypeSignature[call.children.length];
    long[] bytes = new long[parts.length + 1];
    long[] elements = new long[parts.length + 1];
    int count = 0;
    boolean alike = true;
    boolean objects = false;
    for (int i = 0; i < parts.length; i++) {
      TypeMap field = call.children[i];
      long length = field.size() * call.lists[0][i];
      if (length > 0) {
        parts[count] = field.signature;
        bytes[count + 1] = bytes[count] + length;
        elements[count + 1] = elements[count] + field.elementsIn(length);
        alike &= field.signature == parts[0];
        objects |= field.holdsObjects();
        count++;
      }
    }
    if (alike) {
      return parts[0];
    }
    if (objects) {
      throw call.refusal(Problem.TYPE, "objects cannot be mixed with other primitives");
    }
    return new TypeSignature(
        null,
        Arrays.copyOf(parts, count),
        Arrays.copyOf(bytes, count + 1),
        Arrays.copyOf(elements, count + 1));
  }

  long periodBytes() {
    return bytesBefore[parts.length];
  }

  /** The part that holds a byte of the first period. */
  int partAt(long offset) {
    int found = Arrays.binarySearch(bytesBefore, offset);
    return found >= 0 ? found : -found - 2;
  }

  long elementsIn(long bytes) {
    if (uniform != null) {
      return bytes % uniform.bytes() == 0 ? bytes / uniform.bytes() : -1;
    }
    if (parts.length == 0 || bytes < 0) {
      return bytes == 0 ? 0 : -1;
    }
    long rest = bytes % periodBytes();
    int part = partAt(rest);
    long inPart = parts[part].elementsIn(rest - bytesBefore[part]);
    long whole = bytes / periodBytes() * elementsBefore[parts.length];
    return inPart < 0 ? -1 : whole + elementsBefore[part] + inPart;
  }

  /** Visits the primitives between two packed offsets, neither of which is inside a primitive. */
  void walk(long from, long to, PrimitiveVisitor visitor) {
    if (uniform != null) {
      visitor.primitives(uniform.bytes(), to - from);
      return;
    }
    long at = from % periodBytes();
    int part = partAt(at);
    for (long left = to - from; left > 0; ) {
      long inPart = at - bytesBefore[part];
      long bytes = Math.min(left, bytesBefore[part + 1] - at);
      parts[part].walk(inPart, inPart + bytes, visitor);
      left -= bytes;
      part = part + 1 == parts.length ? 0 : part + 1;
      at = bytesBefore[part];
    }
  }

  /** The primitive that a packed byte belongs to. The type must not be empty. */
  Primitive primitiveAt(long offset) {
    if (uniform != null) {
      return uniform;
    }
    long rest = offset % periodBytes();
    int part = partAt(rest);
    return parts[part].primitiveAt(rest - bytesBefore[part]);
  }
}
