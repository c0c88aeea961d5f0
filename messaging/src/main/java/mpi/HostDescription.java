package mpi;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;

/** Where this rank runs now. It is never saved, since a job may restart elsewhere. */
final class HostDescription {
  private HostDescription() {}

  /** The kernel's name for this host. Asking {@code InetAddress} could wait for a name server. */
  static String hostName() {
    try {
      return Files.readString(Path.of("/proc/sys/kernel/hostname")).strip();
    } catch (IOException e) {
      throw new MPIException(e);
    }
  }

  /** The contents of {@link MPI#INFO_ENV}. */
  static Map<String, String> describe() {
    String size = Integer.toString(MPI.COMM_WORLD.getSize());
    Map<String, String> facts = new LinkedHashMap<>();
    facts.put("command", System.getProperty("dogear.main", ""));
    facts.put("maxprocs", size);
    facts.put("host", hostName());
    facts.put("arch", System.getProperty("os.arch"));
    facts.put("wdir", System.getProperty("user.dir"));
    facts.put("ompi_np", size);
    facts.put("ompi_num_apps", "1");
    facts.put("ompi_first_rank", "0");
    return facts;
  }
}
