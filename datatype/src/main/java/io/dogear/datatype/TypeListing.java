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
    ConstructorCall recipe = type.recipe;
    Combiner combiner = recipe.combiner;
    if (combiner == Combiner.PRIMITIVE) {
      return String.valueOf(type.uniformPrimitive());
    }
    if (combiner.children(1) == 0) {
      return combiner.label;
    }
    if (typesLeft-- <= 0) {
      return combiner.label + "(...)";
    }
    var call = new StringJoiner(", ", combiner.label + "(", ")");
    for (int i = 0; i < recipe.scalars.length; i++) {
      call.add(combiner.scalars.get(i) + "=" + recipe.scalars[i]);
    }
    int length = recipe.listLength();
    int shown = Math.min(length, LISTED_ENTRIES);
    String end = shown < length ? ", ... " + length + " in all]" : "]";
    for (int i = 0; i < recipe.lists.length; i++) {
      var list = new StringJoiner(", ", combiner.lists.get(i) + "=[", end);
      for (int j = 0; j < shown; j++) {
        list.add(Long.toString(recipe.lists[i][j]));
      }
      call.add(list.toString());
    }
    if (combiner != Combiner.STRUCT) {
      return call.add(describe(recipe.children[0])).toString();
    }
    var fields = new StringJoiner(", ", "[", end);
    for (int j = 0; j < shown; j++) {
      fields.add(describe(recipe.children[j]));
    }
    return call.add(fields.toString()).toString();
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
