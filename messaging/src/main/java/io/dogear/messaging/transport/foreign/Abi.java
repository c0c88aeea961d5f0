package io.dogear.messaging.transport.foreign;

import io.dogear.base.jdk.Memory;
import java.lang.foreign.SymbolLookup;

/**
 * What differs between the binary interfaces of MPI libraries. Open MPI's handles are the addresses
 * of symbols. MPICH's are fixed integers, which the libraries derived from it share.
 */
record Abi(long world, long byteType, long errorsReturn, int anySource, int statusSourceAt) {
  static final int STATUS_BYTES = 32;
  static final int THREAD_SERIALIZED = 2;
  static final int THREAD_MULTIPLE = 3;
  private static final long MPICH_WORLD = 0x44000000;

  static Abi of(SymbolLookup library) {
    return library.find("ompi_mpi_comm_world").isEmpty()
        ? new Abi(MPICH_WORLD, 0x4c00010d, 0x54000001, -2, 8)
        : new Abi(
            library.findOrThrow("ompi_mpi_comm_world").address(),
            library.findOrThrow("ompi_mpi_byte").address(),
            library.findOrThrow("ompi_mpi_errors_return").address(),
            -1,
            0);
  }

  boolean isMpich() {
    return world == MPICH_WORLD;
  }

  int source(long status) {
    return Memory.getInt(status + statusSourceAt);
  }
}
