package io.dogear.ckpt.cut;

import static java.util.Objects.requireNonNull;

import io.dogear.messaging.engine.Engine;
import io.dogear.messaging.rma.Windows;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a declared rank with windows needs before it cuts at a point.
 *
 * <p>A rank that is behind may still access this rank's memory on its way to the point. So this
 * rank waits until all ranks of its windows stand at the point, with every access done. Then no
 * frame of a window crosses the cut. Set-up makes the windows again after a restart, so their locks
 * and epochs must be those that set-up left at the first point.
 */
final class WindowsAtPoints {
  private static final long FIRST_PATIENCE_NANOS = 10_000_000_000L;
  private static final long MAX_PATIENCE_NANOS = 64 * FIRST_PATIENCE_NANOS;

  private final Windows windows;
  private final Map<Long, String> epochsAfterSetUp;

  /** It doubles after each wait in vain, since the ranks' steps may just be that uneven. */
  private long patienceNanos = FIRST_PATIENCE_NANOS;

  /**
   * Watches the windows of a rank that stands at a point, and has had none at an earlier point.
   *
   * @param endsSetUp whether the point is the first
   */
  WindowsAtPoints(Engine engine, boolean endsSetUp) {
    windows = requireNonNull(Windows.of(engine));
    epochsAfterSetUp = endsSetUp ? windows.describeEpochs() : Map.of();
  }

  /** At the point that all ranks have agreed on: says whether the windows are at rest there. */
  boolean areAtRest(long point) {
    return fault(point) == null && windows.quiesce(point);
  }

  /** Why the rank can't cut at this point, where it has waited this long, or null if it may yet. */
  @Nullable String obstacle(long point, long waitedNanos) {
    String fault = fault(point);
    if (fault != null || waitedNanos <= patienceNanos) {
      return fault;
    }
    long seconds = patienceNanos / 1_000_000_000;
    patienceNanos = Math.min(2 * patienceNanos, MAX_PATIENCE_NANOS);
    return "it waited %d s at its checkpoint point for the other ranks of its windows; all ranks must pass the same number of points, and none may need this rank to go on before it gets there"
        .formatted(seconds);
  }

  private @Nullable String fault(long point) {
    Map<Long, String> epochs = windows.describeEpochs();
    if (windows.hasOpenFetch()) {
      return "a get or another fetch from a window is still pending at the checkpoint point; complete it with a fence, a flush or an unlock before the point";
    } else if (windows.hasUnawaitedComplete()) {
      return "another rank has called complete on a window, and a restart would not repeat that call; call waitFor before the checkpoint point";
    } else if (windows.isDisturbed(point)) {
      return "another thread used a window while the rank stood at its checkpoint point";
    } else if (!epochs.equals(epochsAfterSetUp)) {
      return "at this checkpoint point the rank %s, but at its first point the rank %s; a restart can bring back only the locks and epochs that set-up leaves"
          .formatted(describe(epochs), describe(epochsAfterSetUp));
    }
    return null;
  }

  private static String describe(Map<Long, String> epochs) {
    return epochs.isEmpty()
        ? "has no lock or epoch open on a window"
        : String.join(", and ", epochs.values());
  }
}
