package io.dogear.benchmarks.jobs;

import static java.util.Objects.requireNonNull;

import io.dogear.ckpt.declared.Block;
import io.dogear.ckpt.declared.DeclaredState;
import io.dogear.ckpt.declared.GlobalArray;
import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.SplittableRandom;
import mpi.MPI;
import org.crac.Core;
import org.jspecify.annotations.Nullable;

/**
 * An MPI program whose every rank holds random data, is checkpointed twice, changes 1% of the data,
 * and is checkpointed again. It then fails, so that running it again resumes it, and it ends at
 * once.
 *
 * <p>Arguments: a {@link Shape} and the MiB of data in each rank.
 */
public final class Holder {
  /** The exit code of the first run. */
  static final int HELD = 3;

  private static final int ROW = 1024;
  private static final int GRID_WIDTH = 8192;
  private static final int BUFFER_BYTES = 16 << 20;
  private static final int REFERENCE_BYTES = 4;

  /** A node, its key, its value, and about two slots of the table. */
  private static final int MAP_ENTRY_BYTES = 32 + 16 + 24 + 2 * REFERENCE_BYTES;

  /** What the data is held in. */
  enum Shape {
    ARRAY,
    ROWS,
    DIRECT,
    /** An array that the program declares. */
    DECLARED,
    /** A declared array of two dimensions, whose rows are arrays with ghost cells. */
    GHOSTS,
    /** Objects of 32 bytes. */
    OBJECTS,
    /** Objects of 16 bytes in an array. */
    CELLS,
    /** A linked list of nodes of 16 bytes. */
    LIST,
    /** A hash map from boxed ints to boxed doubles. */
    MAP,
    /** Messages to itself, in flight, with 64 bytes in each. */
    MESSAGES
  }

  /** A small object. */
  static final class Particle {
    double position;
    double speed;
    int id;
  }

  /** The smallest kind of object. */
  private static final class Cell {
    @Nullable Cell next;
  }

  private Holder() {}

  /** Runs the rank. */
  public static void main(String[] args) throws Exception {
    MPI.Init(args);
    long pid = ProcessHandle.current().pid();
    Shape shape = Shape.valueOf(args[0]);
    long bytes = Long.parseLong(args[1]) << 20;
    if (shape == Shape.DECLARED || shape == Shape.GHOSTS) {
      holdDeclared(shape, Math.toIntExact(bytes / Double.BYTES));
      return;
    }
    Runnable change = fill(shape, bytes);
    try {
      checkpoint();
      checkpoint();
      change.run();
      checkpoint();
    } finally {
      Reference.reachabilityFence(change);
    }
    if (ProcessHandle.current().pid() == pid) {
      System.exit(HELD);
    }
    MPI.Finalize();
  }

  private static void checkpoint() throws Exception {
    MPI.COMM_WORLD.barrier();
    if (MPI.COMM_WORLD.getRank() == 0) {
      Core.checkpointRestore();
    }
    MPI.COMM_WORLD.barrier();
  }

  private static void holdDeclared(Shape shape, int doubles) {
    DeclaredState state = DeclaredState.open();
    double[][] rows;
    if (shape == Shape.DECLARED) {
      rows = new double[1][doubles];
      state.array(
          GlobalArray.of("data", double.class, doubles),
          Block.at(0).sized(doubles).in(() -> rows[0]));
    } else {
      int height = doubles / GRID_WIDTH;
      rows = new double[height + 2][GRID_WIDTH + 2];
      state.array(
          GlobalArray.of("data", double.class, height, GRID_WIDTH),
          Block.at(0, 0).sized(height, GRID_WIDTH).ghosts(1).in(() -> rows));
    }
    if (!state.isResumed()) {
      SplittableRandom random = new SplittableRandom(1);
      for (double[] row : rows) {
        Arrays.setAll(row, _ -> random.nextDouble());
      }
      state.checkpoint("first");
      state.checkpoint("whole");
      int left = doubles / 100;
      for (int row = 0; left > 0; left -= rows[row++].length) {
        Arrays.fill(rows[row], 0, Math.min(left, rows[row].length), random.nextDouble());
      }
      state.checkpoint("changed");
      System.exit(HELD);
    }
    state.point();
    MPI.Finalize();
  }

  static Particle[] particles(long bytes) {
    SplittableRandom random = new SplittableRandom(1);
    Particle[] particles = new Particle[(int) (bytes / 32)];
    for (int i = 0; i < particles.length; i++) {
      particles[i] = new Particle();
      particles[i].position = random.nextDouble();
      particles[i].speed = random.nextDouble();
      particles[i].id = i;
    }
    return particles;
  }

  /** Makes the data, and gives what holds it and changes its first hundredth. */
  private static Runnable fill(Shape shape, long bytes) {
    SplittableRandom random = new SplittableRandom(1);
    int doubles = Math.toIntExact(bytes / Double.BYTES);
    switch (shape) {
      case ARRAY -> {
        double[] array = random.doubles(doubles).toArray();
        return () -> Arrays.fill(array, 0, array.length / 100, random.nextDouble());
      }
      case ROWS -> {
        double[][] rows = new double[doubles / ROW][];
        Arrays.setAll(rows, _ -> random.doubles(ROW).toArray());
        return () -> {
          for (int i = 0; i < rows.length / 100; i++) {
            Arrays.fill(rows[i], random.nextDouble());
          }
        };
      }
      case DIRECT -> {
        ByteBuffer[] buffers = new ByteBuffer[(int) Math.ceilDiv(bytes, BUFFER_BYTES)];
        Arrays.setAll(
            buffers, _ -> scramble(MPI.newByteBuffer(BUFFER_BYTES), BUFFER_BYTES, random));
        return () -> {
          for (ByteBuffer buffer : buffers) {
            scramble(buffer, BUFFER_BYTES / 100, random);
          }
        };
      }
      case OBJECTS -> {
        Particle[] particles = particles(bytes);
        return () -> {
          for (int i = 0; i < particles.length / 100; i++) {
            particles[i].position = random.nextDouble();
          }
        };
      }
      case CELLS -> {
        Cell[] cells = new Cell[(int) (bytes / (16 + REFERENCE_BYTES))];
        Arrays.setAll(cells, _ -> new Cell());
        return () -> cells[0].next = cells[1];
      }
      case LIST -> {
        Cell head = new Cell();
        Cell tail = head;
        for (long made = 16; made < bytes; made += 16) {
          tail.next = new Cell();
          tail = tail.next;
        }
        return () -> head.next = requireNonNull(head.next).next;
      }
      case MAP -> {
        int entries = (int) (bytes / MAP_ENTRY_BYTES);
        Map<Integer, Double> map = HashMap.newHashMap(entries);
        for (int key = 0; key < entries; key++) {
          map.put(key, random.nextDouble());
        }
        return () -> map.put(0, random.nextDouble());
      }
      case MESSAGES -> {
        for (int i = 0; i < doubles / 8; i++) {
          MPI.COMM_WORLD.send(random.doubles(8).toArray(), 8, MPI.DOUBLE, 0, 0);
        }
      }
      case DECLARED, GHOSTS ->
          throw new IllegalArgumentException("declared state is not in an image");
    }
    return () -> {};
  }

  private static ByteBuffer scramble(ByteBuffer buffer, int bytes, SplittableRandom random) {
    for (int at = 0; at + Long.BYTES <= bytes; at += Long.BYTES) {
      buffer.putLong(at, random.nextLong());
    }
    return buffer;
  }
}
