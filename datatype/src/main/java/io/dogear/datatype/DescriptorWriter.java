package io.dogear.datatype;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Map;

/**
 * Writes a descriptor, in the format that docs/datatypes.md gives. Each distinct constructor call
 * is written once, after those it is made from, so equal types have equal descriptors however their
 * parts are shared.
 */
final class DescriptorWriter {
  static final int VERSION = 1;

  private final ByteArrayOutputStream calls = new ByteArrayOutputStream();
  private final IdentityHashMap<TypeMap, Integer> visited = new IdentityHashMap<>();
  private final Map<ByteBuffer, Integer> distinct = new HashMap<>();

  private DescriptorWriter() {}

  static byte[] write(TypeMap type) {
    var writer = new DescriptorWriter();
    int last = writer.indexOf(type);
    var out = new ByteArrayOutputStream();
    out.write(VERSION);
    number(out, last + 1L);
    number(out, type.size());
    number(out, type.lowerBound());
    number(out, type.extent());
    number(out, type.trueLowerBound());
    number(out, type.trueExtent());
    out.writeBytes(writer.calls.toByteArray());
    return out.toByteArray();
  }

  private int indexOf(TypeMap type) {
    Integer index = visited.get(type);
    if (index == null) {
      byte[] call = encode(type.recipe);
      index = distinct.get(ByteBuffer.wrap(call));
      if (index == null) {
        index = distinct.size();
        distinct.put(ByteBuffer.wrap(call), index);
        calls.writeBytes(call);
      }
      visited.put(type, index);
    }
    return index;
  }

  private byte[] encode(ConstructorCall recipe) {
    var out = new ByteArrayOutputStream();
    number(out, recipe.combiner.code);
    for (long scalar : recipe.scalars) {
      number(out, scalar);
    }
    if (recipe.lists.length > 0) {
      number(out, recipe.listLength());
    }
    for (long[] list : recipe.lists) {
      long previous = 0;
      for (long entry : list) {
        number(out, entry - previous);
        previous = entry;
      }
    }
    for (TypeMap child : recipe.children) {
      number(out, indexOf(child));
    }
    return out.toByteArray();
  }

  private static void number(ByteArrayOutputStream out, long value) {
    long bits = value << 1 ^ value >> 63;
    for (; bits >>> 7 != 0; bits >>>= 7) {
      out.write((int) bits | 0x80);
    }
    out.write((int) bits);
  }
}
