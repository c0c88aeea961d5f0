package mpi;

import io.dogear.datatype.Distribution;
import io.dogear.datatype.Order;
import io.dogear.messaging.ErrorClass;
import io.dogear.messaging.MpiErrorException;
import java.util.Arrays;

/** Reads the constants with which subarrays and distributed arrays are described. */
final class ArrayLayouts {
  private ArrayLayouts() {}

  static Order order(int order) {
    if (order != MPI.ORDER_C && order != MPI.ORDER_FORTRAN) {
      throw new MpiErrorException(
          ErrorClass.ARG, order + " is not MPI.ORDER_C or MPI.ORDER_FORTRAN");
    }
    return order == MPI.ORDER_C ? Order.ROW_MAJOR : Order.COLUMN_MAJOR;
  }

  static Distribution[] distributions(int[] rules, int[] blockLengths) {
    if (rules.length != blockLengths.length) {
      throw new MpiErrorException(ErrorClass.ARG, "each distribution needs one block length");
    }
    Distribution[] distributions = new Distribution[rules.length];
    Arrays.setAll(distributions, i -> distribution(rules[i], blockLengths[i]));
    return distributions;
  }

  private static Distribution distribution(int rule, int length) {
    boolean byDefault = length == MPI.DISTRIBUTE_DFLT_DARG;
    if (rule == MPI.DISTRIBUTE_BLOCK) {
      return byDefault ? Distribution.block() : Distribution.block(length);
    } else if (rule == MPI.DISTRIBUTE_CYCLIC) {
      return Distribution.cyclic(byDefault ? 1 : length);
    } else if (rule == MPI.DISTRIBUTE_NONE) {
      return Distribution.none();
    }
    throw new MpiErrorException(ErrorClass.ARG, rule + " is not an MPI.DISTRIBUTE_ rule");
  }
}
