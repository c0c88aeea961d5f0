package io.dogear.itests.kit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import mpi.MPI;
import org.crac.Context;
import org.crac.Core;
import org.crac.Resource;

/** One rank that makes one barrier. The arguments plant what a comparison could overlook. */
final class Flawed implements Resource {
  static final String FILE = "my result.txt";

  private static boolean endsEarly;

  private int value = 42;

  /** No call in a static initialiser can be saved. */
  private static final class Initialiser {
    static final boolean FINALIZED;

    static {
      MPI.COMM_WORLD.barrier();
      if (endsEarly) {
        MPI.Finalize();
      }
      FINALIZED = endsEarly;
    }
  }

  public static void main(String[] args) throws Exception {
    MPI.Init(args);
    List<String> flaws = List.of(args);
    Flawed state = new Flawed();
    if (flaws.contains("spoilt-by-saving")) {
      Core.getGlobalContext().register(state);
    }
    long pid = ProcessHandle.current().pid();
    ServerSocket unsavable =
        flaws.contains("unsavable")
            ? new ServerSocket(0, 1, InetAddress.getLoopbackAddress())
            : null;
    if (flaws.contains("calls-in-initialiser")) {
      endsEarly = flaws.contains("ends-in-initialiser");
      if (Initialiser.FINALIZED) {
        return;
      }
    }
    MPI.COMM_WORLD.barrier();
    if (unsavable != null) {
      unsavable.close();
      unsavable = null;
    }
    boolean restored = pid != ProcessHandle.current().pid();
    if (flaws.contains("writes") || (flaws.contains("writes-unless-restored") && !restored)) {
      Files.writeString(Path.of(FILE), state.value + "\n");
    } else if (flaws.contains("creates")) {
      Files.createFile(Path.of(FILE));
    } else if (flaws.contains("echoes")) {
      System.out.print(new String(System.in.readAllBytes(), UTF_8));
    } else if (flaws.contains("gives-up")) {
      System.err.println("usage: Flawed N");
    } else if (!flaws.contains("writes-unless-restored")) {
      System.out.println(state.value);
    }
    MPI.Finalize();
    System.exit(flaws.contains("gives-up") ? 2 : 0);
  }

  @Override
  public void beforeCheckpoint(Context<? extends Resource> context) {
    value = -1;
    throw new IllegalStateException("half closed");
  }

  @Override
  public void afterRestore(Context<? extends Resource> context) {}
}
