package io.dogear.benchmarks.jobs;

import io.dogear.benchmarks.compare.Ratios;
import io.dogear.benchmarks.compare.Sides;
import io.dogear.store.Checkpoint;
import io.dogear.store.CheckpointEntry;
import io.dogear.store.JobStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;

/** What a checkpoint costs, against what the machine needs for the same bytes. */
public final class CheckpointSuite {
  private static final double NO_TARGET = Double.NaN;

  /** Ten million objects, and a million messages. */
  private static final int OBJECTS_MIB = 305;

  private static final int MESSAGES_MIB = 64;

  private static final List<Holder.Shape> SMALLEST =
      List.of(Holder.Shape.CELLS, Holder.Shape.LIST, Holder.Shape.MAP);

  private CheckpointSuite() {}

  /** Runs the shapes whose names match, with this many MiB in the arrays and buffers. */
  public static Ratios run(Sides sides, int rounds, String pattern, int mebibytes)
      throws IOException {
    Ratios ratios = new Ratios("Floor", "s or MiB");
    for (int round = 0; round < rounds; round++) {
      for (Holder.Shape shape : Holder.Shape.values()) {
        if (!SMALLEST.contains(shape) && Ratios.chosen(name(shape), pattern)) {
          int size =
              switch (shape) {
                case OBJECTS -> OBJECTS_MIB;
                case MESSAGES -> MESSAGES_MIB;
                default -> mebibytes;
              };
          measure(sides, name(shape), shape, 1, size, ratios);
        }
      }
      if (Ratios.chosen("two-ranks", pattern)) {
        measure(sides, "two-ranks", Holder.Shape.ARRAY, 2, mebibytes, ratios);
      }
      List<Holder.Shape> full = new ArrayList<>(List.of(Holder.Shape.ROWS, Holder.Shape.OBJECTS));
      full.addAll(SMALLEST);
      for (Holder.Shape shape : full) {
        String name = "full-" + name(shape);
        if (Ratios.chosen(name, pattern)) {
          try {
            measureFull(
                sides, name, shape, shape == Holder.Shape.ROWS ? 2 : 1, 2 * mebibytes, ratios);
          } catch (IllegalStateException e) {
            // A job that does not fit has missed its target, and the other cases still count.
            System.out.println(name + " **missed**: " + Files.readString(sides.errors()));
          }
        }
      }
    }
    return ratios;
  }

  private static void measure(
      Sides sides, String name, Holder.Shape shape, int ranks, int mebibytes, Ratios ratios)
      throws IOException {
    sides.clearJob();
    List<String> options = List.of("--every", "never");
    double startUp = sides.seconds(sides.dogear(ranks, options, Empty.class), 0);
    List<String> roomy =
        List.of("--every", "never", "--keep", "3", "-J-Xmx" + (mebibytes * 3 / 2 + 1536) + "m");
    List<String> command =
        sides.dogear(ranks, roomy, Holder.class, shape.name(), "" + mebibytes / ranks);
    sides.run(command, Holder.HELD);
    List<Checkpoint> taken = taken(sides);
    Floors.settle();
    double resumed = sides.seconds(command, 0);
    Floors floors = Floors.measure(sides, ranks, mebibytes);
    sides.clearJob();

    // The second is the first that finds the JVM warm. It shares no block with the first.
    Checkpoint whole = taken.get(1);
    double pause = seconds(whole, Checkpoint.PAUSE_NANOS);
    boolean raw = shape != Holder.Shape.OBJECTS && shape != Holder.Shape.MESSAGES;
    if (shape == Holder.Shape.OBJECTS) {
      ratios.add(name + ": pause / Kryo", 0.5, Floors.kryo(mebibytes), pause);
    } else {
      ratios.add(name + ": pause / copy", raw ? 1.5 : NO_TARGET, floors.copy(), pause);
    }
    double duration = seconds(whole, Checkpoint.DURATION_NANOS);
    ratios.add(name + ": durable / dd", raw ? 1.5 : NO_TARGET, floors.durable(), duration);
    ratios.add(name + ": restore / read", raw ? 1.1 : NO_TARGET, floors.read(), resumed - startUp);
    if (raw) {
      ratios.add(name + ": written / data", 1.01, mebibytes, whole.writtenBytes() / 1048576.0);
      ratios.add(
          name + ": written after 1% changed",
          0.03,
          mebibytes,
          taken.get(2).writtenBytes() / 1048576.0);
    }
  }

  /** A job whose data fills 70% of a limit on the memory of all its ranks. */
  private static void measureFull(
      Sides sides, String name, Holder.Shape shape, int ranks, int limitMebibytes, Ratios ratios)
      throws IOException {
    sides.clearJob();
    int mebibytes = limitMebibytes * 7 / 10;
    // Each small object of 32 bytes also takes 4 bytes in its array.
    int held = shape == Holder.Shape.OBJECTS ? mebibytes * 8 / 9 : mebibytes;
    int heap = limitMebibytes * (shape == Holder.Shape.ROWS ? 84 : 92) / 100;
    MemoryLimit limit = new MemoryLimit(sides.work().resolve("limit"), limitMebibytes);
    List<String> options =
        List.of("--every", "never", "--keep", "3", "-J-Xmx" + heap / ranks + "m", limit.option());
    List<String> command =
        sides.dogear(ranks, options, Holder.class, shape.name(), "" + held / ranks);
    double saving = limit.peakMebibytes(sides, command, Holder.HELD);
    List<Checkpoint> taken = taken(sides);
    Path file = sides.work().resolve("dd");
    double durable = Floors.durable(sides, file, mebibytes);
    Files.delete(file);

    for (int i = 0; i < 2; i++) {
      double pause = seconds(taken.get(i), Checkpoint.PAUSE_NANOS);
      ratios.add(name + (i == 0 ? ": first pause / dd" : ": pause / dd"), 1.25, durable, pause);
    }
    ratios.add(name + ": peak memory of saving / limit", 1, limitMebibytes, saving);
    double restoring = limit.peakMebibytes(sides, command, 0);
    ratios.add(name + ": peak memory of restoring / limit", 1, limitMebibytes, restoring);
    sides.clearJob();
  }

  private static List<Checkpoint> taken(Sides sides) {
    return JobStore.open(sides.job()).list().stream().map(CheckpointEntry::open).toList();
  }

  private static double seconds(Checkpoint checkpoint, String property) {
    return Long.parseLong(Objects.requireNonNull(checkpoint.properties().get(property))) / 1e9;
  }

  private static String name(Holder.Shape shape) {
    return shape.name().toLowerCase(Locale.ROOT);
  }
}
