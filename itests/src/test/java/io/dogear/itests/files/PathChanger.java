package io.dogear.itests.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import mpi.MPI;
import org.crac.Core;

/**
 * After a checkpoint, changes what Dogear remembers about files: the positions of streams, and
 * where paths lead. It then throws while the file {@code fail} exists.
 */
public final class PathChanger {
  /** Longer than a page of the journal, so that a wrong position copies the wrong bytes. */
  static final String OLD = "old;".repeat(50_000);

  private PathChanger() {}

  public static void main(String[] args) throws Exception {
    MPI.Init(args);
    try (FileOutputStream plain = filled("plain");
        FileOutputStream moved = filled("moved");
        FileOutputStream shared = filled("shared")) {
      Files.createDirectories(Path.of("old/below"));
      Files.writeString(Path.of("elsewhere"), "other;");
      Core.checkpointRestore();
      requireStateOfCheckpoint();

      for (FileOutputStream stream : new FileOutputStream[] {plain, moved, shared}) {
        stream.write("end;".getBytes(UTF_8));
      }
      moved.getChannel().position(0);
      moved.write("new;".getBytes(UTF_8));
      var _ = new FileInputStream(shared.getFD()).skip(-4 - OLD.length());
      shared.write("new;".getBytes(UTF_8));
    }

    Files.writeString(Path.of("old/below/first"), "1");
    Files.move(Path.of("old"), Path.of("new"));
    Files.createSymbolicLink(Path.of("old"), Path.of("new"));
    Files.writeString(Path.of("old/below/second"), "2");

    append("a;");
    append("b;");
    append("c;");
    // No hook sees the child replace the log by a link.
    run("ln", "-sf", "elsewhere", "log");
    append("d;");
    run("rm", "log");

    if (Files.exists(Path.of("fail"))) {
      throw new IllegalStateException("asked to fail");
    }
    MPI.Finalize();
  }

  private static void requireStateOfCheckpoint() throws IOException {
    for (String name : new String[] {"plain", "moved", "shared"}) {
      if (!Files.readString(Path.of(name)).equals(OLD)) {
        throw new IllegalStateException(name + " was not rolled back");
      }
    }
    if (Files.exists(Path.of("old/below/second"))) {
      throw new IllegalStateException("the file behind the new link was not removed");
    }
  }

  private static void run(String... command) throws IOException, InterruptedException {
    if (new ProcessBuilder(command).start().waitFor() != 0) {
      throw new IOException(command[0] + " failed");
    }
  }

  private static FileOutputStream filled(String name) throws IOException {
    FileOutputStream stream = new FileOutputStream(name);
    stream.write(OLD.getBytes(UTF_8));
    return stream;
  }

  private static void append(String text) throws IOException {
    Files.writeString(Path.of("log"), text, StandardOpenOption.CREATE, StandardOpenOption.APPEND);
  }
}
