package io.dogear.messaging.rma;

import io.dogear.datatype.TypeMap;
import io.dogear.datatype.buffer.BufferRegion;
import io.dogear.messaging.reduce.BuiltinOperator;
import io.dogear.messaging.reduce.ReduceBuffers;
import io.dogear.messaging.reduce.ReduceKernel;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The operand arrays of a rank's accumulates, made once for each operator and kind of number. */
final class Accumulators {
  private record Entry(ReduceKernel kernel, ReduceBuffers buffers) {}

  private final List<Entry> entries = new ArrayList<>();
  private int lastOperator;
  private @Nullable TypeMap lastType;
  private @Nullable Entry last;

  /**
   * The packed size of one number or pair of a type.
   *
   * @throws MpiErrorException if the operator is not defined on the type
   */
  int operandBytes(int operator, TypeMap type) {
    return entry(operator, type).kernel.operandBytes();
  }

  /** Combines a piece of packed data into the same piece of a region. */
  void combine(
      int operator,
      BufferRegion region,
      long packedOffset,
      @Nullable Object base,
      long address,
      int bytes) {
    entry(operator, region.type())
        .buffers
        .combine(region, false, region, packedOffset, base, address, bytes);
  }

  @SuppressWarnings("ReferenceEquality") // An equal type only takes the slower way.
  private Entry entry(int operator, TypeMap type) {
    if (last == null || lastType != type || lastOperator != operator) {
      last = find(ReduceKernel.of(BuiltinOperator.of(operator).orElseThrow(), type));
      lastOperator = operator;
      lastType = type;
    }
    return last;
  }

  private Entry find(ReduceKernel kernel) {
    for (Entry entry : entries) {
      ReduceKernel known = entry.kernel;
      if (known.op() == kernel.op()
          && known.value() == kernel.value()
          && known.index() == kernel.index()) {
        return entry;
      }
    }
    entries.add(new Entry(kernel, new ReduceBuffers(kernel, Long.MAX_VALUE)));
    return entries.getLast();
  }
}
