package io.dogear.benchmarks.jobs;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.io.Output;
import io.dogear.benchmarks.compare.Sides;
import io.dogear.recovery.launch.RankJvm;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;

/**
 * The seconds that this machine needs for the least that a checkpoint of some bytes must do. A
 * thread for each rank copies and reads that rank's portion, all at once.
 *
 * @param copy to copy them between arrays that have been touched
 * @param durable for {@code dd oflag=direct conv=fsync} to write them
 * @param read to read them, from the page cache, into new arrays
 */
record Floors(double copy, double durable, double read) {
  private static final int CHUNK_BYTES = 1 << 20;
  private static final long SETTLE_NANOS = 4_000_000_000L;
  private static final int MAX_COPY_MIB = 1024;

  /** For this many MiB in all. */
  static Floors measure(Sides sides, int ranks, int mebibytes) throws IOException {
    Path file = sides.work().resolve("dd");
    double durable = durable(sides, file, mebibytes);
    sides.run(List.of("dd", "if=" + file, "of=/dev/null", "bs=1M"), 0);
    settle();
    // A JVM of its own has new memory, as a restarted rank does.
    List<String> java = RankJvm.java(System.getProperty("java.class.path"));
    java.addAll(List.of("-Xmx" + (mebibytes + 2 * MAX_COPY_MIB) + "m", "-XX:+UseSerialGC"));
    java.addAll(List.of("-Xmn" + (mebibytes + MAX_COPY_MIB + 128) + "m", "-XX:SurvivorRatio=100"));
    java.addAll(List.of(Floors.class.getName(), file.toString(), "" + ranks));
    String[] seconds = sides.run(java, 0).strip().split(" ", -1);
    Files.delete(file);
    return new Floors(Double.parseDouble(seconds[0]), durable, Double.parseDouble(seconds[1]));
  }

  /** The seconds in which {@code dd} makes a new file of this size durable. */
  static double durable(Sides sides, Path file, int mebibytes) throws IOException {
    Path first = sides.work().resolve("dd-first");
    // As with the checkpoints, the second file is the one that counts.
    sides.run(dd(first, mebibytes), 0);
    double seconds = sides.seconds(dd(file, mebibytes), 0);
    Files.delete(first);
    return seconds;
  }

  private static List<String> dd(Path file, int mebibytes) {
    return List.of(
        "dd",
        "if=/dev/zero",
        "of=" + file,
        "bs=1M",
        "count=" + mebibytes,
        "oflag=direct",
        "conv=fsync");
  }

  /**
   * Waits until no memory has lately been freed. A virtual machine gives free memory back to its
   * host after a few seconds, and it is then ten times slower to touch.
   */
  static void settle() {
    LockSupport.parkNanos(SETTLE_NANOS);
  }

  /**
   * Prints the seconds for some ranks to copy the bytes of a file, and before that to read them.
   */
  static void main(String[] arguments) throws IOException {
    Path file = Path.of(arguments[0]);
    int ranks = Integer.parseInt(arguments[1]);
    int mebibytes = (int) (Files.size(file) / CHUNK_BYTES);
    byte[][] chunks = new byte[mebibytes][];
    double read;
    try (FileChannel in = FileChannel.open(file)) {
      read = seconds(ranks, mebibytes, i -> chunks[i] = readChunk(in, i));
    }
    byte[][] copies = new byte[Math.min(mebibytes, MAX_COPY_MIB)][CHUNK_BYTES];
    double copy =
        seconds(
            ranks,
            mebibytes,
            i -> System.arraycopy(chunks[i], 0, copies[i % copies.length], 0, CHUNK_BYTES));
    System.out.println(copy + " " + read);
  }

  private static byte[] readChunk(FileChannel in, long number) {
    ByteBuffer chunk = ByteBuffer.allocate(CHUNK_BYTES);
    try {
      while (chunk.hasRemaining()) {
        in.read(chunk, number * CHUNK_BYTES + chunk.position());
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return chunk.array();
  }

  /** How long some threads take to handle the chunks, each thread an equal range of them. */
  private static double seconds(int ranks, int chunks, IntConsumer work) {
    List<Runnable> portions = new ArrayList<>();
    for (int rank = 0; rank < ranks; rank++) {
      IntStream own = IntStream.range(chunks * rank / ranks, chunks * (rank + 1) / ranks);
      portions.add(() -> own.forEach(work));
    }
    List<CompletableFuture<Void>> running = new ArrayList<>();
    Executor ownThread = task -> new Thread(task).start();
    long start = System.nanoTime();
    for (Runnable portion : portions) {
      running.add(CompletableFuture.runAsync(portion, ownThread));
    }
    for (CompletableFuture<Void> each : running) {
      each.join();
    }
    return (System.nanoTime() - start) / 1e9;
  }

  /** The seconds that Kryo, with references on, takes to write {@link Holder}'s small objects. */
  static double kryo(int mebibytes) {
    Object particles = Holder.particles((long) mebibytes << 20);
    Kryo kryo = new Kryo();
    kryo.setRegistrationRequired(false);
    kryo.setReferences(true);
    long start = System.nanoTime();
    try (Output out = new Output(OutputStream.nullOutputStream(), CHUNK_BYTES)) {
      kryo.writeClassAndObject(out, particles);
    }
    return (System.nanoTime() - start) / 1e9;
  }
}
