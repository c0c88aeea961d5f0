package io.dogear.datatype;

import io.dogear.base.encoding.Encoder;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Map;

/**
 * Writes a descriptor, in the format that docs/formats/datatype.md gives. Each distinct constructor
 * call is written once, after those it is made from, so equal types have equal descriptors however
 * their parts are shared.
 */
final class DescriptorWriter {
  static final int VERSION = 1;

  private final Encoder calls = new Encoder();
  private final IdentityHashMap<TypeMap, Integer> visited = new IdentityHashMap<>();
  private final Map<ByteBuffer, Integer> distinct = new HashMap<>();

  private DescriptorWriter() {}

  static byte[] write(TypeMap type) {
    var writer = new DescriptorWriter();
    int last = writer.indexOf(type);
    var out = new Encoder();
    out.putByte(VERSION);
    out.putVarLong(last + 1L);
    out.putVarLong(type.size());
    out.putVarLong(type.lowerBound());
    out.putVarLong(type.extent());
    out.putVarLong(type.trueLowerBound());
    out.putVarLong(type.trueExtent());
    out.putRaw(writer.calls.toBytes());
    return out.toBytes();
  }

  private int indexOf(TypeMap type) {
    Integer index = visited.get(type);
    if (index == null) {
      byte[] call = encode(type.call);
      index = distinct.get(ByteBuffer.wrap(call));
      if (index == null) {
        index = distinct.size();
        distinct.put(ByteBuffer.wrap(call), index);
        calls.putRaw(call);
      }
      visited.put(type, index);
    }
    return index;
  }

  private byte[] encode(ConstructorCall recipe) {
    var out = new Encoder();
    out.putVarLong(recipe.combiner.code);
    for (long scalar : recipe.scalars) {
      out.putVarLong(scalar);
    }
    if (recipe.lists.length > 0) {
      out.putVarLong(recipe.listLength());
    }
    for (long[] list : recipe.lists) {
      long previous = 0;
      for (long entry : list) {
        out.putVarLong(entry - previous);
        previous = entry;
      }
    }
    for (TypeMap child : recipe.children) {
      out.putVarLong(indexOf(child));
    }
    return out.toBytes();
  }
}
