package io.dogear.benchmarks.files;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import java.io.FileOutputStream;
import java.io.FileWriter;
import java.io.IOException;
import java.io.PrintStream;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Locale;

/**
 * A program that times one kind of work on files, and needs nothing of Dogear's. It prints the
 * microseconds of one operation, as the mean of some batches that follow as many to warm up. A
 * single batch would hold either a whole garbage collection or none.
 *
 * <p>Arguments: the kind, an empty directory, and the number of batches to warm up. With none, one
 * batch is timed.
 */
public enum FileWork {
  CREATE(2000, 1.5),
  TEMPORARY_AND_RENAME(1000, 1.5),
  REOPEN_LOG(20_000, 1.1),
  REOPEN_LOG_BY_PATH(20_000, 1.1),
  REREAD(20_000, 1.1),
  PRINTLN(50_000, 1.1);

  final int batch;
  final double target;

  FileWork(int batch, double target) {
    this.batch = batch;
    this.target = target;
  }

  /** The name in tables and for {@code --only}. */
  String label() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  /** Runs the work. */
  public static void main(String[] args) throws IOException {
    FileWork work = valueOf(args[0]);
    Path directory = Path.of(args[1]);
    Path file = Files.writeString(directory.resolve("file"), "a short input\n");
    int warmUps = Integer.parseInt(args[2]);
    int timed = Math.max(1, warmUps);
    try (PrintStream out =
        new PrintStream(new FileOutputStream(directory.resolve("out").toFile()), true, UTF_8)) {
      long start = 0;
      for (int i = 0; i < (warmUps + timed) * work.batch; i++) {
        start = i == warmUps * work.batch ? System.nanoTime() : start;
        work.step(i, file, out);
      }
      System.out.println((System.nanoTime() - start) / 1e3 / timed / work.batch);
    }
  }

  private void step(int i, Path file, PrintStream out) throws IOException {
    switch (this) {
      case CREATE -> Files.writeString(file.resolveSibling("part-" + i), "step " + i);
      case TEMPORARY_AND_RENAME ->
          Files.move(
              Files.writeString(file.resolveSibling("draft"), "step " + i), file, ATOMIC_MOVE);
      case REOPEN_LOG -> {
        try (Writer log = new FileWriter(file.toFile(), UTF_8, true)) {
          log.write("step " + i + "\n");
        }
      }
      case REOPEN_LOG_BY_PATH ->
          Files.writeString(
              file, "step " + i + "\n", StandardOpenOption.CREATE, StandardOpenOption.APPEND);
      case REREAD -> {
        if (Files.readString(file).isEmpty()) {
          throw new IOException(file + " is empty");
        }
      }
      case PRINTLN -> out.println("step " + i);
    }
  }
}
