package io.dogear.messaging;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.datatype.DatatypeException;
import org.jspecify.annotations.Nullable;

/** An error that the program caused. The {@code mpi} package reports it as its dialect would. */
public final class MpiErrorException extends RuntimeException {
  private final ErrorClass errorClass;

  /** An error of this class, whose message says what was expected and what to do. */
  public MpiErrorException(ErrorClass errorClass, String message) {
    super(message);
    this.errorClass = errorClass;
  }

  /** The failure to report for whatever was thrown, by the program's own code too. */
  public static MpiErrorException describe(String during, Throwable thrown) {
    if (thrown instanceof MpiErrorException failure) {
      return failure;
    } else if (thrown instanceof DatatypeException problem) {
      return of(problem);
    }
    MpiErrorException failure =
        new MpiErrorException(ErrorClass.OTHER, during + " failed with " + thrown);
    failure.initCause(thrown);
    return failure;
  }

  /** The same error as MPI classes it. */
  public static MpiErrorException of(DatatypeException cause) {
    ErrorClass errorClass =
        switch (cause.problem()) {
          case BUFFER -> ErrorClass.BUFFER;
          case COUNT -> ErrorClass.COUNT;
          case TYPE -> ErrorClass.TYPE;
          case ARGUMENT -> ErrorClass.ARG;
          case TRUNCATE -> ErrorClass.TRUNCATE;
        };
    MpiErrorException failure =
        new MpiErrorException(errorClass, String.valueOf(cause.getMessage()));
    failure.initCause(cause);
    return failure;
  }

  /** Writes a failure, or the lack of one, into its owner's record. */
  public static void save(RecordWriter out, @Nullable MpiErrorException failure) {
    out.writeInt(failure == null ? 0 : failure.errorClass.code());
    if (failure != null) {
      out.writeString(String.valueOf(failure.getMessage()));
    }
  }

  /** Reads what {@link #save} wrote. */
  public static @Nullable MpiErrorException load(RecordReader in) {
    int code = in.readInt();
    return code == 0 ? null : new MpiErrorException(ErrorClass.of(code), in.readString());
  }

  public ErrorClass errorClass() {
    return errorClass;
  }
}
