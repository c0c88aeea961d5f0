package io.dogear.datatype;

import io.dogear.base.encoding.Decoder;
import io.dogear.base.failure.DamagedDataException;
import io.dogear.datatype.DatatypeException.Problem;

/**
 * Reads a descriptor. Every length is checked against the bytes that remain before anything is
 * allocated for it, and each call goes through the same checks as a program's.
 */
final class DescriptorReader {
  private final Decoder in;

  private DescriptorReader(byte[] bytes) {
    this.in = new Decoder(bytes, "it");
  }

  static TypeMap read(byte[] bytes) {
    try {

      return new DescriptorReader(bytes).type();
    } catch (DatatypeException | DamagedDataException e) {
      throw new DatatypeException(
          Problem.TYPE, "cannot read a datatype's descriptor: " + e.getMessage(), e);
    }
  }

  private TypeMap type() {
    in.require(
        in.getByte() == DescriptorWriter.VERSION,
        "it is not of version " + DescriptorWriter.VERSION);
    var types = new TypeMap[length()];
    long size = in.getVarLong();
    long lowerBound = in.getVarLong();
    long extent = in.getVarLong();
    long trueLowerBound = in.getVarLong();
    long trueExtent = in.getVarLong();
    for (int i = 0; i < types.length; i++) {
      types[i] = call(types, i);
    }
    in.require(types.length > 0 && !in.hasMore(), "its length does not match its contents");
    TypeMap type = types[types.length - 1];
    if (type.size() != size
        || type.lowerBound() != lowerBound
        || type.extent() != extent
        || type.trueLowerBound() != trueLowerBound
        || type.trueExtent() != trueExtent) {
      throw in.damaged("its size and bounds are not those of " + type);
    }
    return type;
  }

  private TypeMap call(TypeMap[] earlier, int known) {
    Combiner combiner = combiner(in.getVarLong());
    long[] scalars = new long[combiner.scalars.size()];
    for (int i = 0; i < scalars.length; i++) {
      scalars[i] = in.getVarLong();
    }
    int length = combiner.lists.isEmpty() ? 0 : length();
    long[][] lists = new long[combiner.lists.size()][length];
    for (long[] list : lists) {
      long entry = 0;
      for (int i = 0; i < length; i++) {
        entry += in.getVarLong();
        list[i] = entry;
      }
    }
    var children = new TypeMap[combiner.children(length)];
    for (int i = 0; i < children.length; i++) {
      long index = in.getVarLong();
      if (index < 0 || index >= known) {
        throw in.damaged("call " + known + " is made from call " + index);
      }
      children[i] = earlier[(int) index];
    }
    return TypeMap.make(combiner, scalars, lists, children);
  }

  private Combiner combiner(long code) {
    for (Combiner combiner : Combiner.values()) {
      if (combiner.code == code) {
        return combiner;
      }
    }
    throw in.damaged("no constructor has the code " + code);
  }

  /** Reads a count. Each thing that is counted takes at least a byte. */
  private int length() {
    return in.checkCount(in.getVarLong(), 1);
  }
}
