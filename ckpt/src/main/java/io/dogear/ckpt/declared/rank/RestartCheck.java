package io.dogear.ckpt.declared.rank;

import io.dogear.base.failure.RestartRefusedException;
import io.dogear.ckpt.declared.array.ArrayLayout;
import io.dogear.ckpt.declared.array.LocalBlock;
import io.dogear.ckpt.declared.saved.SavedPoint;
import io.dogear.ckpt.declared.saved.SavedVariables;
import java.lang.ref.WeakReference;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Checks that a restarted program goes on from its restored state. Nothing else would show the two
 * mistakes below, since an unbroken run has neither.
 *
 * <p>The first mistake is to change restored state before the program is back at the point where it
 * was cut: either a step is done twice, or set-up has overwritten the state. The second is to
 * change a variable's initial value after the saved value has replaced it.
 */
final class RestartCheck {
  private final SavedPoint saved;
  private final StateChecksums restored = new StateChecksums();
  private final StateChecksums replaced = new StateChecksums();
  private final Map<String, WeakReference<Object>> initialValues = new HashMap<>();
  private final Set<String> revised = new HashSet<>();
  private final Set<String> placesPassed = new HashSet<>();
  private boolean back;

  RestartCheck(SavedPoint saved) {
    this.saved = saved;
  }

  void restoredVariable(
      String name, Supplier<? extends @Nullable Object> value, @Nullable Object initial) {
    if (!isRevised(name)) {
      restored.put(name, () -> SavedVariables.checksum(value.get()));
      initialValues.put(name, new WeakReference<>(initial));
    }
  }

  void restoredArray(ArrayLayout layout, List<LocalBlock> blocks) {
    if (!isRevised(layout.name())) {
      restored.put(layout.name(), () -> LocalBlock.checksum(blocks, layout.element()));
    }
  }

  /** Checks nothing about this name any more. */
  void revise(String name) {
    revised.add(name);
    restored.remove(name);
    initialValues.remove(name);
  }

  boolean isRevised(String name) {
    return revised.contains(name);
  }

  /**
   * Whether the rank has come to the point where it was cut, or has gone round a loop without
   * meeting that point, as happens when the code has changed.
   */
  boolean isBack() {
    return back;
  }

  /** Whether a checkpoint of this name at this point would repeat an earlier run's checkpoint. */
  boolean wouldRepeat(String name) {
    return !back && saved.names().contains(name) && restored.changed().isEmpty();
  }

  /**
   * Checks the rank as it arrives at a point.
   *
   * @throws RestartRefusedException if the rank has made either mistake
   */
  void atPoint(int rank) {
    if (!back) {
      String place = PointLocation.ofPoint();
      boolean first = placesPassed.isEmpty();
      if (first || place.equals(saved.place())) {
        requireUnchanged(rank, place);
      }
      if (first) {
        // Set-up may still use an initial value, as it did in the first run.
        initialValues.forEach((name, value) -> replaced.put(name, () -> checksum(value)));
      }
      back = !placesPassed.add(place) || place.equals(saved.place());
    }
    requireInitialValuesUnused(rank);
  }

  private static OptionalLong checksum(WeakReference<Object> reference) {
    Object value = reference.get();
    return value == null ? OptionalLong.empty() : SavedVariables.checksum(value);
  }

  private void requireUnchanged(int rank, String place) {
    List<String> changed = restored.changed();
    if (!changed.isEmpty()) {
      throw new RestartRefusedException(
          ("rank %d changed %s between the restart and the checkpoint point in %s, so it has"
                  + " overwritten the saved state or done a step twice. Give the loop one point, at its top, and set first values only if DeclaredState.isResumed() is false. If the"
                  + " change is meant, say so with DeclaredState.revise")
              .formatted(rank, changed, place));
    }
  }

  /**
   * Looks for the first mistake again, in case other ranks have made it through a window.
   *
   * @throws RestartRefusedException if they have
   */
  void requireUnchangedByOthers(int rank) {
    List<String> changed = restored.changed();
    if (!changed.isEmpty()) {
      throw new RestartRefusedException(
          ("another rank's set-up changed %s on rank %d through a window, after the saved values had"
                  + " been restored. Make that access only if DeclaredState.isResumed() is false. If the change is meant, say so with DeclaredState.revise")
              .formatted(changed, rank));
    }
  }

  /**
   * Looks for the second mistake.
   *
   * @throws RestartRefusedException if the rank has made that mistake
   */
  void requireInitialValuesUnused(int rank) {
    List<String> changed = replaced.changed();
    if (!changed.isEmpty()) {
      throw new RestartRefusedException(
          ("rank %d still works on the object that it gave as the initial value of %s, which the"
                  + " saved value has replaced. Use what Variable.get returns")
              .formatted(rank, changed));
    }
  }
}
