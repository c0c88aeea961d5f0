package io.dogear.datatype;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;

/** Types and packed data, as a person wants to read them. */
final class TypeListing {
  private static final int LISTED_ENTRIES = 8;

  /** Types share their parts, so a tree can be exponentially larger than its descriptor. */
  private static final int LISTED_TYPES = 64;

  private int typesLeft = LISTED_TYPES;

  private TypeListing() {}

  static String tree(TypeMap type) {
    return new TypeListing().describe(type);
  }

  private String describe(TypeMap type) {
    ConstructorCall call = type.call;
    Combiner combiner = call.combiner;
    if (combiner == Combiner.PRIMITIVE) {
      return String.valueOf(type.uniformPrimitive());
    }
    if (combiner.children(1) == 0) {
      return combiner.label;
    }
    if (typesLeft-- <= 0) {
      return combiner.label + "(...)";
    }
    var text = new StringJoiner(", ", combiner.label + "(", ")");
    for (int i = 0; i < call.scalars.length; i++) {
      text.add(combiner.scalars.get(i) + "=" + call.scalars[i]);
    }
    int length = call.listLength();
    int shown = Math.min(length, LISTED_ENTRIES);
    String end = shown < length ? ", ... " + length + " in all]" : "]";
    for (int i = 0; i < call.lists.length; i++) {
      var list = new StringJoiner(", ", combiner.lists.get(i) + "=[", end);
      for (int j = 0; j < shown; j++) {
        list.add(Long.toString(call.lists[i][j]));
      }
      text.add(list.toString());
    }
    if (combiner != Combiner.STRUCT) {
      return text.add(describe(call.children[0])).toString();
    }
    var fields = new StringJoiner(", ", "[", end);
    for (int j = 0; j < shown; j++) {
      fields.add(describe(call.children[j]));
    }
    return text.add(fields.toString()).toString();
  }

  static List<Object> values(TypeMap type, byte[] packed, int limit) {
    List<Object> values = new ArrayList<>();
    ByteBuffer in = ByteBuffer.wrap(packed).order(ByteOrder.nativeOrder());
    while (type.size() > 0 && values.size() < limit) {
      Primitive next = type.signature.primitiveAt(in.position());
      if (next == Primitive.OBJECT || next.bytes() > in.remaining()) {
        break;
      }
      values.add(read(next, in));
    }
    return values;
  }

  private static Object read(Primitive primitive, ByteBuffer in) {
    return switch (primitive) {
      case BYTE, PACKED, OBJECT -> in.get();
      case BOOLEAN -> in.get() != 0;
      case CHAR -> in.getChar();
      case SHORT -> in.getShort();
      case INT -> in.getInt();
      case LONG -> in.getLong();
      case FLOAT -> in.getFloat();
      case DOUBLE -> in.getDouble();
    };
  }
}
