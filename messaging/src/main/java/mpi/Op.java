package mpi;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.messaging.ErrorClass;
import io.dogear.messaging.MpiErrorException;
import io.dogear.messaging.reduce.BuiltinOperator;
import io.dogear.messaging.reduce.ReduceOperator;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A reduction operator. Operands are always combined in rank order. */
public final class Op implements Freeable {
  private final @Nullable BuiltinOperator builtin;
  private @Nullable Object function;
  private boolean commutes = true;
  private @Nullable TypedFunction lastUse;

  /** An operator that runs a function in Open MPI's dialect. */
  public Op(UserFunction function, boolean commute) {
    this();
    this.function = Objects.requireNonNull(function, "function");
    commutes = commute;
  }

  /** An operator that runs a function in mpiJava's dialect. */
  public Op(User_function function, boolean commute) {
    this();
    this.function = Objects.requireNonNull(function, "function");
    commutes = commute;
  }

  Op() {
    builtin = null;
  }

  Op(BuiltinOperator builtin) {
    this.builtin = builtin;
  }

  /** Whether the order of the operands makes no difference. */
  public boolean isCommutative() {
    return commutes;
  }

  /** Whether this was freed. */
  public boolean isNull() {
    return builtin == null && function == null;
  }

  @Override
  public void free() {
    if (builtin != null) {
      throw Errors.raise(
          OpenMpi.free, null, ErrorClass.OP, "a predefined operator cannot be freed");
    }
    function = null;
    lastUse = null;
  }

  /** mpiJava's programs call this by hand. The collector does the work. */
  @Override
  @SuppressWarnings({"removal", "Finalize"})
  public void finalize() {}

  static ReduceOperator operatorOf(@Nullable Op op, Datatype type) {
    if (op != null && op.builtin != null) {
      return Datatype.isComplex(type) ? op.builtin.onComplex() : op.builtin;
    }
    if (op == null || op.function == null) {
      throw new MpiErrorException(ErrorClass.OP, "the operator is null or was freed");
    }
    TypedFunction use = op.lastUse;
    if (use == null || !use.isFor(type)) {
      use = new TypedFunction(op.function, type);
      op.lastUse = use;
    }
    return use;
  }

  void saveRecord(RecordWriter out) {
    out.writeReference(function, "function");
    out.writeBoolean(commutes);
  }

  void loadRecord(RecordReader in) {
    function = in.readReference();
    commutes = in.readBoolean();
  }
}
