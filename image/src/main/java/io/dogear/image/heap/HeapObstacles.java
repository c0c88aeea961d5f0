package io.dogear.image.heap;

import io.dogear.base.failure.CheckpointDeclinedException;
import io.dogear.base.failure.Obstacles;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * The objects of one heap that can't be saved. Objects with the same reason in the same variable,
 * such as the sockets in a list, are reported as one obstacle with a count.
 */
final class HeapObstacles {
  private final ReferencePath paths;
  private final Obstacles ofRoots = new Obstacles();
  private final Map<Key, Group> groups = new LinkedHashMap<>();

  private record Key(String reason, String variable) {}

  private static final class Group {
    final CheckpointDeclinedException first;
    final int number;
    int size;

    Group(CheckpointDeclinedException first, int number) {
      this.first = first;
      this.number = number;
    }
  }

  HeapObstacles(ReferencePath paths) {
    this.paths = paths;
  }

  /** Adds the reason of one of Dogear's own records, which give their reasons in full. */
  void addInFull(CheckpointDeclinedException declined) {
    ofRoots.add(declined);
  }

  /** Adds the reason of the object with this number. */
  void add(CheckpointDeclinedException declined, int number) {
    Key key = new Key(String.valueOf(declined.getMessage()), paths.holderOf(number));
    groups.computeIfAbsent(key, _ -> new Group(declined, number)).size++;
  }

  boolean isEmpty() {
    return groups.isEmpty() && ofRoots.isEmpty();
  }

  void throwIfAny() {
    Obstacles all = new Obstacles();
    all.check(ofRoots::throwIfAny);
    for (Group group : groups.values()) {
      all.add(paths.locate(group.first, group.number, group.size - 1));
    }
    all.throwIfAny();
  }
}
