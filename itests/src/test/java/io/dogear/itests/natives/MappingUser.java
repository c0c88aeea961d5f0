package io.dogear.itests.natives;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.LongBuffer;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.FileChannel.MapMode;
import java.nio.channels.FileLock;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Random;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import mpi.MPI;

/** Works on files through compressed streams, locks and every kind of mapping. */
@SuppressWarnings("MustBeClosedChecker")
public final class MappingUser {
  private static final int STEPS = 6;

  private MappingUser() {}

  public static void main(String[] args) throws Exception {
    MPI.Init(args);
    try (OutputStream out = new GZIPOutputStream(new FileOutputStream("input.gz"))) {
      out.write(noise(0, 200_000));
    }
    InputStream input = new GZIPInputStream(new FileInputStream("input.gz"));
    OutputStream gzip = new GZIPOutputStream(new FileOutputStream("output.gz"));
    ZipOutputStream zip = new ZipOutputStream(Files.newOutputStream(Path.of("output.zip")));

    FileChannel locked = open("locked");
    locked.lock(0, 10, false);
    FileLock shared = locked.lock(10, 10, true);

    MappedByteBuffer grid = map("grid", MapMode.READ_WRITE);
    LongBuffer cells = grid.slice(8, 64).asLongBuffer();
    MemorySegment ofGrid = MemorySegment.ofBuffer(grid);
    ByteBuffer mirror = map("grid", MapMode.READ_ONLY);
    ByteBuffer draft = map("draft", MapMode.READ_WRITE);
    ByteBuffer copy = map("original", MapMode.PRIVATE);
    ByteBuffer nameless = map("nameless", MapMode.READ_WRITE);
    Files.delete(Path.of("nameless"));
    Arena arena = Arena.ofConfined();
    MemorySegment field;
    MemorySegment forever;
    try (FileChannel channel = open("field")) {
      field = channel.map(MapMode.READ_WRITE, 4104, 80, arena).asSlice(8);
      forever = channel.map(MapMode.READ_WRITE, 0, 8, Arena.global());
    }

    for (int step = 1; step <= STEPS; step++) {
      gzip.write(input.readNBytes(30_000));
      ZipEntry entry = new ZipEntry("frame-" + step);
      entry.setTime(0);
      zip.putNextEntry(entry);
      zip.write(noise(step, 9_000));
      locked.write(ByteBuffer.wrap(noise(step, 20)), step);
      for (ByteBuffer each : List.of(draft, copy, nameless)) {
        each.putLong(0, each.getLong(0) * 7 + step);
      }
      cells.put(0, cells.get(0) * 31 + step);
      ofGrid.set(JAVA_LONG, 0, ofGrid.get(JAVA_LONG, 0) + step);
      field.set(JAVA_LONG, 0, field.get(JAVA_LONG, 0) * 5 + step);
      forever.set(JAVA_LONG, 0, forever.get(JAVA_LONG, 0) + step);
      if (step == 2) {
        Files.move(Path.of("draft"), Path.of("final"));
      }
      System.out.println(
          List.of(mirror.getLong(8), copy.getLong(0), nameless.getLong(0), locksOf("locked")));
      MPI.COMM_WORLD.barrier();
      zip.write(noise(-step, 9_000));
    }
    gzip.close();
    zip.close();
    ofGrid.force();
    field.force();
    arena.close();
    try {
      locked.tryLock();
    } catch (OverlappingFileLockException e) {
      shared.release();
    }
    System.out.println(locksOf("locked"));
    System.out.println(
        Files.readAllLines(Path.of("/proc/self/maps")).stream()
            .filter(line -> line.endsWith("/field"))
            .count());
    locked.close();
    MPI.Finalize();
  }

  private static FileChannel open(String name) throws IOException {
    return FileChannel.open(
        Path.of(name),
        StandardOpenOption.CREATE,
        StandardOpenOption.READ,
        StandardOpenOption.WRITE);
  }

  static MappedByteBuffer map(String name, MapMode mode) throws IOException {
    try (FileChannel channel = open(name)) {
      return channel.map(mode, 0, 10_000);
    }
  }

  /** How many locks the kernel holds for this process on a file. */
  private static long locksOf(String name) throws IOException {
    String lock =
        ".* %d \\S+:%s .*"
            .formatted(
                ProcessHandle.current().pid(), Files.getAttribute(Path.of(name), "unix:ino"));
    return Files.readAllLines(Path.of("/proc/locks")).stream().filter(l -> l.matches(lock)).count();
  }

  private static byte[] noise(int seed, int length) {
    Random random = new Random(seed);
    byte[] bytes = new byte[length];
    for (int i = 0; i < length; i++) {
      bytes[i] = (byte) random.nextInt(9);
    }
    return bytes;
  }
}
