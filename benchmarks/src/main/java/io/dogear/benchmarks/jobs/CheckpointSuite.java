package io.dogear.benchmarks.jobs;

import io.dogear.benchmarks.compare.Ratios;
import io.dogear.benchmarks.compare.Sides;
import io.dogear.store.Checkpoint;
import io.dogear.store.CheckpointEntry;
import io.dogear.store.JobStore;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Objects;

/** What a checkpoint of one rank costs, against what the machine needs for the same bytes. */
public final class CheckpointSuite {
  private static final double NO_TARGET = Double.NaN;

  /** Ten million objects, and a million messages. */
  private static final int OBJECTS_MIB = 305;

  private static final int MESSAGES_MIB = 64;

  private CheckpointSuite() {}

  /** Runs the shapes whose names match, with this many MiB in the arrays and buffers. */
  public static Ratios run(Sides sides, int rounds, String pattern, int mebibytes)
      throws IOException {
    Ratios ratios = new Ratios("Floor", "s or MiB");
    for (int round = 0; round < rounds; round++) {
      for (Holder.Shape shape : Holder.Shape.values()) {
        if (Ratios.chosen(name(shape), pattern)) {
          int size =
              switch (shape) {
                case OBJECTS -> OBJECTS_MIB;
                case MESSAGES -> MESSAGES_MIB;
                default -> mebibytes;
              };
          measure(sides, shape, size, ratios);
        }
      }
    }
    return ratios;
  }

  private static void measure(Sides sides, Holder.Shape shape, int mebibytes, Ratios ratios)
      throws IOException {
    sides.clearJob();
    List<String> options = List.of("--every", "never");
    double startUp = sides.seconds(sides.dogear(1, options, Empty.class), 0);
    List<String> roomy =
        List.of("--every", "never", "--keep", "3", "-J-Xmx" + (mebibytes * 3 / 2 + 1536) + "m");
    List<String> command = sides.dogear(1, roomy, Holder.class, shape.name(), "" + mebibytes);
    Floors.settle();
    sides.run(command, Holder.HELD);
    List<Checkpoint> taken =
        JobStore.open(sides.job()).list().stream().map(CheckpointEntry::open).toList();
    Floors.settle();
    double resumed = sides.seconds(command, 0);
    // Deleting the job first would hand its touched pages to dd.
    Floors floors = Floors.measure(sides, mebibytes);
    sides.clearJob();

    // The second is the first that finds the JVM warm. It shares no block with the first.
    Checkpoint whole = taken.get(1);
    double pause = seconds(whole, Checkpoint.PAUSE_NANOS);
    boolean raw = shape != Holder.Shape.OBJECTS && shape != Holder.Shape.MESSAGES;
    String name = name(shape);
    if (shape == Holder.Shape.OBJECTS) {
      ratios.add(name + ": pause / Kryo", 0.5, Floors.kryo(mebibytes), pause);
    } else {
      ratios.add(name + ": pause / copy", raw ? 2 : NO_TARGET, floors.copy(), pause);
    }
    double duration = seconds(whole, Checkpoint.DURATION_NANOS);
    ratios.add(name + ": durable / dd", raw ? 1.5 : NO_TARGET, floors.durable(), duration);
    ratios.add(name + ": restore / read", raw ? 1.5 : NO_TARGET, floors.read(), resumed - startUp);
    if (raw) {
      ratios.add(name + ": written / data", 1.01, mebibytes, whole.writtenBytes() / 1048576.0);
      ratios.add(
          name + ": written after 1% changed",
          0.03,
          mebibytes,
          taken.get(2).writtenBytes() / 1048576.0);
    }
  }

  private static double seconds(Checkpoint checkpoint, String property) {
    return Long.parseLong(Objects.requireNonNull(checkpoint.properties().get(property))) / 1e9;
  }

  private static String name(Holder.Shape shape) {
    return shape.name().toLowerCase(Locale.ROOT);
  }
}
