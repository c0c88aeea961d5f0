package io.dogear.messaging.transport.foreign;

import java.util.List;

/** The two lines of MPI libraries, and what each calls its library. */
public enum MpiFamily {
  /** Open MPI 3 to 5. */
  OPEN_MPI("libmpi.so.40"),
  /**
   * MPICH 3.1 to 5, and the libraries made from it: Intel MPI, Cray MPICH and MVAPICH. Debian
   * renames the library, and MVAPICH 4 numbers it anew.
   */
  MPICH("libmpi.so.12", "libmpich.so.12", "libmpi.so.0");

  @SuppressWarnings("ImmutableEnumChecker") // List.of is immutable.
  final List<String> fileNames;

  MpiFamily(String... fileNames) {
    this.fileNames = List.of(fileNames);
  }

  /** This family, and then the other. */
  List<MpiFamily> orOther() {
    return List.of(this, this == MPICH ? OPEN_MPI : MPICH);
  }
}
