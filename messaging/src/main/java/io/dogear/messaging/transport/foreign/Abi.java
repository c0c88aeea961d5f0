package io.dogear.messaging.transport.foreign;

import io.dogear.base.jdk.Memory;
import java.lang.foreign.SymbolLookup;

/**
 * What differs between the binary interfaces of MPI libraries. Open MPI's handles are the addresses
 * of symbols. MPICH's are fixed integers, which the libraries derived from it share. The standard
 * interface of MPI 5 has fixed integers of its own, and either family may offer it.
 *
 * @param isMpich whether the library's code may be MPICH's, whatever its interface
 */
record Abi(
    long world,
    long byteType,
    long errorsReturn,
    int anySource,
    int statusSourceAt,
    int threadSerialized,
    int threadMultiple,
    boolean isMpich) {
  static final int STATUS_BYTES = 32;

  /** What {@code MPI_Abi_get_version} gives if a library does not have the standard interface. */
  static final int NOT_STANDARD = -1;

  /**
   * The interface of a library.
   *
   * @param standardVersion the major number from {@code MPI_Abi_get_version}
   * @param description the text from {@code MPI_Get_library_version}
   */
  static Abi of(String name, SymbolLookup library, int standardVersion, String description) {
    if (standardVersion == 1) {
      return new Abi(0x101, 0x247, 0x143, -1, 0, 2048, 4096, !description.contains("Open MPI"));
    } else if (standardVersion != NOT_STANDARD) {
      throw new MpiLibraryException(
          name + " has version " + standardVersion + " of MPI's standard ABI, and not version 1");
    } else if (library.find("ompi_mpi_comm_world").isPresent()) {
      return new Abi(
          library.findOrThrow("ompi_mpi_comm_world").address(),
          library.findOrThrow("ompi_mpi_byte").address(),
          library.findOrThrow("ompi_mpi_errors_return").address(),
          -1,
          0,
          2,
          3,
          false);
    } else if (name.contains("libmpi_abi")) {
      throw new MpiLibraryException(
          name + " follows a draft of MPI's standard ABI, whose constants have changed since");
    } else if (library.find("MPIR_Dup_fn").isPresent()
        || description.matches("(?s).*(MPICH|MVAPICH|Intel\\(R\\) MPI).*")) {
      return new Abi(0x44000000, 0x4c00010d, 0x54000001, -2, 8, 2, 3, true);
    }
    throw new MpiLibraryException(
        "%s (%s) has neither Open MPI's binary interface, nor MPICH's, nor the standard one"
            .formatted(name, description.lines().findFirst().orElse("").strip()));
  }

  int source(long status) {
    return Memory.getInt(status + statusSourceAt);
  }
}
