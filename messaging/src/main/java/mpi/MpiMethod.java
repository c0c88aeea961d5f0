package mpi;

import io.dogear.base.record.RecordReader;
import io.dogear.messaging.dialect.Dialect;

/** The API method that the program called, which each public method passes to the shared code. */
sealed interface MpiMethod permits OpenMpi, MpiJava {
  /** The name that error messages show and checkpoints store. No name is in both dialects. */
  String name();

  /** Decides the default error handler, which tags are legal, and the unit of displacements. */
  Dialect dialect();

  /** Reads a stored {@link #name}. */
  static MpiMethod read(RecordReader in) {
    String name = in.readString();
    for (MpiMethod[] methods : new MpiMethod[][] {OpenMpi.values(), MpiJava.values()}) {
      for (MpiMethod method : methods) {
        if (method.name().equals(name)) {
          return method;
        }
      }
    }
    throw in.malformed(name + " is not an MPI method");
  }
}
