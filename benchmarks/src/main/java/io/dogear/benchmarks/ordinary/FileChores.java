package io.dogear.benchmarks.ordinary;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.BufferedOutputStream;
import java.io.BufferedReader;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.logging.FileHandler;
import java.util.logging.Logger;
import java.util.logging.SimpleFormatter;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/**
 * Chores on files, standard streams and child processes. An old file is one that was there before
 * the job, so that a restart needs its bytes.
 */
final class FileChores {
  private static final int OLD_FILES = 200;
  private static final int LARGE_BYTES = 16 << 20;
  private static final int BLOCK_BYTES = 4096;
  private static final int INPUT_LINES = 200_000;
  private static final String TEXT = "a line of a small file\n".repeat(20);

  private final Path directory;

  FileChores(Path directory) {
    this.directory = directory;
  }

  /** The file that must be the program's standard input. */
  Path standardInput() {
    return directory.resolve("standard-input");
  }

  /** Makes the old files. */
  void makeInputs() throws IOException {
    for (String kind : List.of("read", "rewrite", "rename", "delete")) {
      Files.createDirectories(directory.resolve(kind));
      for (int i = 0; i < OLD_FILES; i++) {
        Files.writeString(old(kind, i), TEXT);
      }
    }
    for (String name : List.of("in-order", "at-random", "mapped")) {
      Files.write(directory.resolve(name), new byte[LARGE_BYTES]);
    }
    Files.writeString(standardInput(), "1.5 2.5 3.5\n".repeat(INPUT_LINES));
  }

  private Path old(String kind, int index) {
    return directory.resolve(kind).resolve("file-" + index);
  }

  private Path named(String name) {
    return directory.resolve(name);
  }

  List<Chore> all() {
    int blocks = LARGE_BYTES / BLOCK_BYTES;
    return List.of(
        Chore.of("print", FileChores::print),
        Chore.prepared("read-standard-input", FileChores::readInput).limitedTo(INPUT_LINES),
        Chore.of("exists", i -> Files.exists(old("read", i % (2 * OLD_FILES))) ? 1 : 0),
        Chore.of("walk", _ -> walk()),
        Chore.of("read-old-files", i -> Files.readString(old("read", i)).length())
            .limitedTo(OLD_FILES),
        Chore.prepared("buffered-stream", this::bufferedStream),
        Chore.prepared("large-writes", this::largeWrites).limitedTo(64),
        Chore.prepared("logging", this::logging),
        Chore.prepared("random-access", this::randomAccess),
        Chore.prepared("positional-writes", () -> blockWrites("blocks", 31)),
        Chore.prepared("overwrite-in-order", () -> blockWrites("in-order", 1)).limitedTo(blocks),
        Chore.prepared("overwrite-at-random", () -> blockWrites("at-random", 1237))
            .limitedTo(blocks),
        Chore.of("map-old-file", _ -> map()).limitedTo(4),
        Chore.of("rewrite-file", _ -> write(named("status"))),
        Chore.of("zip-file", _ -> zip()),
        Chore.of("existing-directories", _ -> makeDirectories(named("read"))),
        Chore.of("rewrite-old-files", i -> write(old("rewrite", i))).limitedTo(OLD_FILES),
        Chore.of("make-directories", i -> makeDirectories(named("runs/run-" + i)))
            .changingNames()
            .limitedTo(2000),
        Chore.of("copy", _ -> copy()).changingNames(),
        Chore.of("scratch-file", _ -> scratchFile()).changingNames(),
        Chore.of("rename-old-files", this::rename).changingNames().limitedTo(OLD_FILES),
        Chore.of("delete-old-files", i -> Files.deleteIfExists(old("delete", i)) ? 1 : 0)
            .changingNames()
            .limitedTo(OLD_FILES),
        Chore.of("child-process", _ -> new ProcessBuilder("true").start().waitFor()));
  }

  private static long print(int index) {
    System.out.println("step " + index);
    return 0;
  }

  private static Chore.Step readInput() {
    BufferedReader in = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    return _ -> in.readLine().length();
  }

  private long walk() throws IOException {
    try (Stream<Path> paths = Files.walk(named("read"))) {
      return paths.count();
    }
  }

  private Chore.Step bufferedStream() throws IOException {
    DataOutputStream out =
        new DataOutputStream(new BufferedOutputStream(Files.newOutputStream(named("doubles"))));
    return i -> {
      out.writeDouble(Math.sin(i));
      return 0;
    };
  }

  private Chore.Step largeWrites() throws IOException {
    OutputStream out = Files.newOutputStream(named("large"));
    byte[] bytes = new byte[1 << 20];
    return _ -> {
      out.write(bytes);
      return 0;
    };
  }

  private Chore.Step logging() throws IOException {
    Logger logger = Logger.getLogger(FileChores.class.getName());
    FileHandler handler = new FileHandler(named("log").toString(), true);
    handler.setFormatter(new SimpleFormatter());
    logger.setUseParentHandlers(false);
    logger.addHandler(handler);
    return i -> {
      logger.info("step " + i);
      return 0;
    };
  }

  private Chore.Step randomAccess() throws IOException {
    RandomAccessFile file = new RandomAccessFile(named("records").toFile(), "rw");
    byte[] record = new byte[64];
    return i -> {
      file.seek((long) record.length * (i * 31 & 0xfff));
      file.write(record);
      return 0;
    };
  }

  private Chore.Step blockWrites(String name, int stride) throws IOException {
    FileChannel file = FileChannel.open(named(name), CREATE, WRITE);
    ByteBuffer block = ByteBuffer.allocateDirect(BLOCK_BYTES);
    return i -> file.write(block.clear(), (long) i * stride * BLOCK_BYTES % LARGE_BYTES);
  }

  private long map() throws IOException {
    try (FileChannel file = FileChannel.open(named("mapped"), READ, WRITE);
        Arena arena = Arena.ofConfined()) {
      MemorySegment bytes = file.map(FileChannel.MapMode.READ_WRITE, 0, LARGE_BYTES, arena);
      return bytes.fill((byte) 1).get(ValueLayout.JAVA_BYTE, 0);
    }
  }

  private static long write(Path file) throws IOException {
    return Files.writeString(file, TEXT).getNameCount();
  }

  private long zip() throws IOException {
    try (ZipOutputStream out =
        new ZipOutputStream(new BufferedOutputStream(Files.newOutputStream(named("all.zip"))))) {
      for (int i = 0; i < 10; i++) {
        out.putNextEntry(new ZipEntry("entry-" + i));
        out.write(TEXT.getBytes(UTF_8));
      }
    }
    return 0;
  }

  private static long makeDirectories(Path path) throws IOException {
    return Files.createDirectories(path).getNameCount();
  }

  private long copy() throws IOException {
    return Files.copy(old("read", 0), named("copy"), REPLACE_EXISTING).getNameCount();
  }

  private long scratchFile() throws IOException {
    Path file = Files.writeString(Files.createTempFile(directory, "scratch", null), TEXT);
    long length = Files.readString(file).length();
    Files.delete(file);
    return length;
  }

  private long rename(int index) throws IOException {
    return Files.move(old("rename", index), old("rename", OLD_FILES + index)).getNameCount();
  }
}
