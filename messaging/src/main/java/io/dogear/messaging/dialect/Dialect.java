package io.dogear.messaging.dialect;

/** The two Java APIs that share the package name {@code mpi}. */
public enum Dialect {
  /** Open MPI's bindings: {@code comm.send(buffer, count, type, destination, tag)}. */
  OPEN_MPI,
  /** mpiJava 1.2, as in MPJ Express: {@code comm.Send(buffer, offset, count, type, ...)}. */
  MPI_JAVA
}
