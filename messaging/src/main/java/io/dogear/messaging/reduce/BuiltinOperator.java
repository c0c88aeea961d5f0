package io.dogear.messaging.reduce;

import io.dogear.messaging.ErrorClass;
import io.dogear.messaging.MpiErrorException;
import java.util.Arrays;
import java.util.Optional;

/** The predefined operators. */
public enum BuiltinOperator implements ReduceOperator {
  MAX(1),
  MIN(2),
  SUM(3),
  PROD(4),
  LAND(5),
  BAND(6),
  LOR(7),
  BOR(8),
  LXOR(9),
  BXOR(10),
  MINLOC(11),
  MAXLOC(12),
  REPLACE(13),
  NO_OP(14),
  COMPLEX_SUM(15),
  COMPLEX_PROD(16);

  private final int code;

  BuiltinOperator(int code) {
    this.code = code;
  }

  /** The number that stands for this operator in records; never 0. */
  public int code() {
    return code;
  }

  public static Optional<BuiltinOperator> of(int code) {
    return Arrays.stream(values()).filter(op -> op.code == code).findAny();
  }

  /** This operator for a type whose numbers are the real and imaginary parts of complex ones. */
  public BuiltinOperator onComplex() {
    return switch (this) {
      case SUM, COMPLEX_SUM -> COMPLEX_SUM;
      case PROD, COMPLEX_PROD -> COMPLEX_PROD;
      case REPLACE, NO_OP -> this;
      default ->
          throw new MpiErrorException(ErrorClass.OP, this + " is not defined on complex numbers");
    };
  }
}
