package mpi;

import io.dogear.datatype.DatatypeException;
import io.dogear.messaging.ErrorClass;
import io.dogear.messaging.MpiErrorException;
import io.dogear.messaging.call.CurrentRank;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Reports an error as the communicator's handler asks, or else as the method's dialect does. */
final class Errors {
  private Errors() {}

  /** Runs local work, and reports its failure. With no communicator, COMM_WORLD's handler rules. */
  static <T> T guard(MpiMethod method, @Nullable Comm comm, Supplier<T> work) {
    Session.check();
    try {
      return work.get();
    } catch (MpiErrorException | DatatypeException failure) {
      throw raise(method, comm, failure);
    }
  }

  /** Reports an {@link MpiErrorException} or a {@link DatatypeException}. */
  static MPIException raise(MpiMethod method, @Nullable Comm comm, RuntimeException failure) {
    MpiErrorException classed =
        failure instanceof DatatypeException datatype
            ? MpiErrorException.of(datatype)
            : (MpiErrorException) failure;
    String text = String.valueOf(classed.getMessage());
    return raise(method, comm, classed.errorClass().code(), text, failure.getCause());
  }

  static MPIException raise(
      MpiMethod method, @Nullable Comm comm, ErrorClass errorClass, String text) {
    return raise(method, comm, errorClass.code(), text, null);
  }

  /** Ends the job, or returns the exception for the caller to throw. */
  static MPIException raise(
      MpiMethod method, @Nullable Comm comm, int code, String text, @Nullable Throwable cause) {
    Session.check();
    Session.noteError();
    String message =
        "MPI_ERR_%s in %s on rank %s: %s"
            .formatted(ErrorClass.of(code), method, Session.worldRank(), text);
    MPIException error = new MPIException(code, message, cause);
    Comm subject = comm == null || comm.isNull() ? MPI.COMM_WORLD : comm;
    if (subject.errhandler(method.dialect()) == MPI.ERRORS_ARE_FATAL) {
      abort(code, message);
    }
    return error;
  }

  /** Ends the job, saying where in the program that was decided. */
  static void abort(int code, String reason) {
    StringBuilder report = new StringBuilder(reason);
    for (StackTraceElement frame : new Throwable().getStackTrace()) {
      if (!frame.getClassName().equals(Errors.class.getName())) {
        report.append("\n\tat ").append(frame);
      }
    }
    CurrentRank.host().abort(code, report.toString());
  }
}
