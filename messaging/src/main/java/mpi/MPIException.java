package mpi;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import org.jspecify.annotations.Nullable;

/** An MPI error. It is unchecked, so that programs of both dialects compile. */
public class MPIException extends RuntimeException {
  // Throwable's own message and cause cannot be set when a checkpoint is loaded.
  private @Nullable String text;
  private @Nullable Throwable reason;
  private int errorClass = MPI.ERR_OTHER;

  /** An error with no message. */
  public MPIException() {}

  /** An error with this message. */
  public MPIException(@Nullable String message) {
    text = message;
  }

  /** An error with this cause. */
  public MPIException(Throwable cause) {
    this(cause.toString());
    reason = cause;
  }

  MPIException(int errorClass, String message, @Nullable Throwable cause) {
    this(message);
    this.errorClass = errorClass;
    reason = cause;
  }

  /** The error's code, which is the same as its class. */
  public int getErrorCode() {
    return errorClass;
  }

  /** One of the {@code MPI.ERR_} constants. */
  public int getErrorClass() {
    return errorClass;
  }

  /** The error class, the method, the rank and what went wrong, or the message that was given. */
  @Override
  public @Nullable String getMessage() {
    return text;
  }

  @Override
  public synchronized @Nullable Throwable getCause() {
    return reason != null ? reason : super.getCause();
  }

  final void saveRecord(RecordWriter out) {
    out.writeInt(errorClass);
    out.writeReference(text, "message");
    out.writeReference(getCause(), "cause");
    out.writeReference(getStackTrace(), "stack trace");
    out.writeReference(getSuppressed(), "suppressed");
  }

  final void loadRecord(RecordReader in) {
    errorClass = in.readInt();
    text = in.readNullable(String.class);
    reason = in.readNullable(Throwable.class);
    setStackTrace(in.read(StackTraceElement[].class));
    for (Throwable suppressed : in.read(Throwable[].class)) {
      addSuppressed(suppressed);
    }
  }
}
