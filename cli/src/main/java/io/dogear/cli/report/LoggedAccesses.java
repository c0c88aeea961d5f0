package io.dogear.cli.report;

import io.dogear.messaging.engine.Traffic;
import io.dogear.messaging.rma.Verb;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Finds each one-sided access in the logs of all ranks, once.
 *
 * <p>An origin lists the accesses that it is not done with, and its newest ones that the program
 * has not completed. A put or an accumulate that is wholly sent may also be in its target's log.
 * Those are always the newest that the origin has sent, so the origin's own entries for them are
 * dropped.
 */
final class LoggedAccesses implements Consumer<Traffic> {
  private record Flow(int origin, int target, long window) {
    Flow(Traffic.OneSided access) {
      this(access.sender(), access.receiver(), access.frame().window());
    }
  }

  private static final class Found {
    final Deque<Traffic.OneSided> ended = new ArrayDeque<>();
    final List<LoggedAccess> logged = new ArrayList<>();
    final List<LoggedAccess> unfinished = new ArrayList<>();

    /** The first bytes of the write whose pieces the log is in the middle of. */
    byte[] start = {};
  }

  private final Map<Flow, Found> flows = new LinkedHashMap<>();
  private final int maxValues;

  LoggedAccesses(int maxValues) {
    this.maxValues = maxValues;
  }

  @Override
  public void accept(Traffic traffic) {
    if (traffic instanceof Traffic.MovingOneSided(Traffic.OneSided access)) {
      if (access.frame().last()) {
        flowOf(access).ended.add(access);
      } else {
        flowOf(access).unfinished.add(new LoggedAccess(access, access.bytes(), false, maxValues));
      }
    } else if (traffic instanceof Traffic.OneSided piece && Verb.isWrite(piece.frame())) {
      Found found = flowOf(piece);
      if (piece.frame().offset() == 0) {
        long wanted = Math.min((long) maxValues * Long.BYTES, piece.bytes().length);
        found.start = Arrays.copyOf(piece.bytes(), (int) wanted);
      }
      if (piece.frame().last()) {
        found.logged.add(new LoggedAccess(piece, found.start, false, maxValues));
        found.start = new byte[0];
      }
    }
  }

  private Found flowOf(Traffic.OneSided access) {
    return flows.computeIfAbsent(new Flow(access), _ -> new Found());
  }

  /** The accesses, once all logs have been read. */
  List<LoggedAccess> toList() {
    List<LoggedAccess> all = new ArrayList<>();
    for (Found found : flows.values()) {
      List<LoggedAccess> delivered = new ArrayList<>();
      int inLog = found.logged.size();
      for (Traffic.OneSided access : found.ended.reversed()) {
        if (inLog > 0 && Verb.isWrite(access.frame())) {
          inLog--;
        } else {
          delivered.add(new LoggedAccess(access, access.bytes(), true, maxValues));
        }
      }
      all.addAll(delivered.reversed());
      all.addAll(found.logged);
      all.addAll(found.unfinished);
    }
    return all;
  }
}
