package io.dogear.base.failure;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Collects all the reasons to decline one checkpoint, so that the user learns of them in one run.
 * An obstacle is passing if it is a {@link RetryAtNextCallException}, and otherwise lasting.
 */
public final class Obstacles {
  /** A rank's report has room for about this many. */
  private static final int MOST_LISTED = 20;

  private final Map<String, CheckpointDeclinedException> byReason = new LinkedHashMap<>();

  /** Adds an obstacle, or all those that another collection has thrown. */
  public void add(CheckpointDeclinedException obstacle) {
    if (obstacle.getCause() instanceof Collected collected) {
      collected.obstacles.forEach(this::add);
    } else {
      byReason.putIfAbsent(String.valueOf(obstacle.getMessage()), obstacle);
    }
  }

  /** Runs a step, and adds what it declines for. */
  public void check(Runnable step) {
    try {
      step.run();
    } catch (CheckpointDeclinedException obstacle) {
      add(obstacle);
    }
  }

  public boolean isEmpty() {
    return byReason.isEmpty();
  }

  /** Whether some obstacle will still be there at the next try. */
  public boolean isLasting() {
    return !byReason.values().stream().allMatch(RetryAtNextCallException.class::isInstance);
  }

  /** The reasons, in the order in which they were added. */
  public List<String> reasons() {
    return List.copyOf(byReason.keySet());
  }

  /** Declines if there is any obstacle. The checkpoint is only put off if none is lasting. */
  public void throwIfAny() {
    throwIfAny("");
  }

  /** As {@link #throwIfAny()}, with a last sentence for the message. */
  public void throwIfAny(String advice) {
    if (byReason.isEmpty()) {
      return;
    }
    List<CheckpointDeclinedException> all = new ArrayList<>(byReason.values());
    if (all.size() == 1 && advice.isEmpty()) {
      throw all.getFirst();
    }
    String text = all.size() == 1 ? reasons().getFirst() : list();
    if (!advice.isEmpty()) {
      text += (all.size() == 1 ? ". " : "\n  ") + advice;
    }
    CheckpointDeclinedException declined =
        isLasting()
            ? new CheckpointDeclinedException(text)
            : all.stream().allMatch(RetryLaterException.class::isInstance)
                ? new RetryLaterException(text)
                : new RetryAtNextCallException(text);
    declined.initCause(new Collected(all));
    throw declined;
  }

  private String list() {
    StringBuilder text = new StringBuilder(byReason.size() + " things can't be saved:");
    byReason.keySet().stream()
        .limit(MOST_LISTED)
        .forEach(reason -> text.append("\n  - ").append(reason));
    if (byReason.size() > MOST_LISTED) {
      text.append("\n  - and ").append(byReason.size() - MOST_LISTED).append(" more");
    }
    return text.toString();
  }

  /** The cause of a decline that lists obstacles, from which an outer collection takes them. */
  private static final class Collected extends RuntimeException {
    final List<CheckpointDeclinedException> obstacles;

    Collected(List<CheckpointDeclinedException> obstacles) {
      super(null, null, false, false);
      this.obstacles = obstacles;
    }
  }
}
