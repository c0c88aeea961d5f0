package io.dogear.itests.files;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.invoke.MethodHandle;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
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

  private static final int SEEK_SET = 0;

  private PathChanger() {}

  public static void main(String[] args) throws Throwable {
    MPI.Init(args);
    try (FileOutputStream plain = filled("plain");
        FileOutputStream moved = filled("moved");
        FileOutputStream shared = filled("shared");
        FileOutputStream early = filled("early")) {
      filled("late").close();
      Files.createDirectories(Path.of("old/below"));
      Files.writeString(Path.of("elsewhere"), "other;");
      Core.checkpointRestore();
      requireStateOfCheckpoint();

      for (FileOutputStream stream : new FileOutputStream[] {plain, moved, shared, early}) {
        stream.write("end;".getBytes(UTF_8));
      }
      moved.getChannel().position(0);
      moved.write("new;".getBytes(UTF_8));
      var _ = new FileInputStream(shared.getFD()).skip(-4 - OLD.length());
      shared.write("new;".getBytes(UTF_8));

      // One stream is older than the link to the native function, and the other is newer.
      MethodHandle seek = linkSeek();
      seek.invoke(descriptorOf("early"), 0L, SEEK_SET);
      early.write("new;".getBytes(UTF_8));
      try (OutputStream late = Files.newOutputStream(Path.of("late"), StandardOpenOption.WRITE)) {
        seek.invoke(descriptorOf("late"), OLD.length() - 4L, SEEK_SET);
        late.write("new;".getBytes(UTF_8));
      }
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
    reopenStreams();

    if (Files.exists(Path.of("fail"))) {
      throw new IllegalStateException("asked to fail");
    }
    MPI.Finalize();
  }

  /** Dogear opens a known log in the JDK's place, and must then behave as the JDK does. */
  private static void reopenStreams() throws IOException, InterruptedException {
    for (String line : new String[] {"", "", "d;", "e;", "f;"}) {
      if (line.equals("d;")) {
        run("rm", "stream-log");
      }
      try (FileOutputStream log = new FileOutputStream("stream-log", true)) {
        if (log.getChannel().position() != Files.size(Path.of("stream-log"))) {
          throw new IllegalStateException("the stream does not stand at the end of the log");
        }
        log.write(line.getBytes(UTF_8));
      }
    }
    try {
      Files.writeString(
          Path.of("stream-log"), "g;", StandardOpenOption.CREATE_NEW, StandardOpenOption.APPEND);
      throw new IllegalStateException("a log that exists was opened as a new file");
    } catch (FileAlreadyExistsException expected) {
      // As on a plain JVM.
    }
  }

  @SuppressWarnings("restricted")
  private static MethodHandle linkSeek() {
    Linker linker = Linker.nativeLinker();
    return linker.downcallHandle(
        linker.defaultLookup().findOrThrow("lseek"),
        FunctionDescriptor.of(JAVA_LONG, JAVA_INT, JAVA_LONG, JAVA_INT));
  }

  private static int descriptorOf(String name) throws IOException {
    for (int number = 0; number < 4096; number++) {
      try {
        if (Files.isSameFile(Path.of("/proc/self/fd/" + number), Path.of(name))) {
          return number;
        }
      } catch (NoSuchFileException e) {
        // No descriptor has this number.
      }
    }
    throw new IOException(name + " is not open");
  }

  private static void requireStateOfCheckpoint() throws IOException {
    for (String name : new String[] {"plain", "moved", "shared", "early", "late"}) {
      if (!Files.readString(Path.of(name)).equals(OLD)) {
        throw new IllegalStateException(name + " was not rolled back");
      }
    }
    if (Files.exists(Path.of("old/below/second"))) {
      throw new IllegalStateException("the file behind the new link was not removed");
    } else if (Files.exists(Path.of("stream-log"))) {
      throw new IllegalStateException("the log that was made anew was not removed");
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
