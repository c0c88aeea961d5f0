package io.dogear.itests.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dogear.ckpt.declared.DeclaredState;
import io.dogear.ckpt.declared.Variable;
import java.io.FileOutputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.zip.GZIPOutputStream;
import mpi.MPI;

/**
 * A declared job that writes six steps to {@code out/deep/log}, with a checkpoint before the third.
 * The argument says how it opens the file.
 */
public final class DeclaredStreams {
  private static final Path LOG = Path.of("out/deep/log");

  private DeclaredStreams() {}

  public static void main(String[] args) throws Exception {
    MPI.Init(args);
    DeclaredState state = DeclaredState.open();
    Variable<Integer> step = state.shared("step", Integer.class, 0);
    if (args[0].equals("cleaning") && state.isResumed()) {
      Files.move(Path.of("out"), Path.of("earlier"));
    } else {
      Files.createDirectories(LOG.getParent());
    }
    if (args[0].equals("blanking")) {
      Files.writeString(LOG, "-" + state.isResumed(), StandardOpenOption.CREATE);
    } else if (args[0].equals("shell")) {
      new ProcessBuilder("truncate", "-s", "0", LOG.toString()).start().waitFor();
    }
    OutputStream log =
        switch (args[0]) {
          case "overwriting" -> Files.newOutputStream(LOG, StandardOpenOption.CREATE);
          case "compressed" -> new GZIPOutputStream(Files.newOutputStream(LOG), true);
          default -> null;
        };
    for (; step.get() < 6; step.set(step.get() + 1)) {
      if (step.get() == 2 && !state.isResumed()) {
        state.checkpoint("third");
      } else {
        state.point();
      }
      if (log == null) {
        log =
            args[0].equals("lazy")
                ? Files.newOutputStream(LOG)
                : new FileOutputStream(LOG.toFile(), true);
      }
      log.write(("" + step.get()).getBytes(UTF_8));
      log.flush();
    }
    log.close();
    MPI.Finalize();
  }
}
