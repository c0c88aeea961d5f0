package io.dogear.messaging.reduce;

import io.dogear.base.record.Stateful;

/**
 * The program's own operator, for one datatype. It is applied in rank order, to whole vectors, and
 * on the program's thread, so it need not commute.
 */
public non-sealed interface UserOperator extends ReduceOperator, Stateful {
  /**
   * A zeroed buffer of the kind that the program's function takes.
   *
   * @param like a buffer that the program passed to the reduction
   * @param bytes its size, or its number of slots if the type holds objects
   */
  Object newBuffer(Object like, int bytes);

  /**
   * Sets {@code inout} to {@code in} op {@code inout}. Both came from {@link #newBuffer}.
   *
   * @param originBytes where the first item is: 0, unless the type reaches below its origin
   */
  void apply(Object in, Object inout, int originBytes, int count);
}
