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

  /** An operator that runs an Open MPI function. Ranks combine in order, even if it commutes. */
  public Op(UserFunction function, boolean commute) {
    this();
    this.function = Objects.requireNonNull(function, "function");
    commutes = commute;
  }

  /** An operator that runs an mpiJava function. Ranks combine in order, even if it commutes. */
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

  /** Whether the operator is predefined, or was declared to commute. */
  public boolean isCommutative() {
    return commutes;
  }

  /** Whether this was freed. */
  public boolean isNull() {
    return builtin == null && function == null;
  }

  /** Makes this a null operator. Freeing a predefined operator is an error. */
  @Override
  public void free() {
    if (builtin != null) {
      throw Errors.raise(
          OpenMpi.free, null, ErrorClass.OP, "a predefined operator cannot be freed");
    }
    function = null;
    lastUse = null;
  }

  /** Does nothing. It is public because programs for mpiJava call it to free the handle. */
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
