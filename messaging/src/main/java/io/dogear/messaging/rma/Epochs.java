package io.dogear.messaging.rma;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.messaging.ErrorClass;
import io.dogear.messaging.MpiErrorException;
import io.dogear.messaging.comm.RankGroup;
import io.dogear.messaging.rma.WindowLink.Lock;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * This rank's epochs on one window, which say to whom it may make accesses. Each method that begins
 * or ends an epoch checks MPI's rules, sends what it can, and returns what is left to wait for. A
 * call that breaks a rule throws, and changes nothing.
 */
public final class Epochs {
  private final Window window;

  /** Whether the last fence has opened an epoch. */
  private boolean fenced;

  /** How many ranks are locked one by one. */
  private int locks;

  /** NONE, HELD or UNCHECKED, as {@code lockAll} has left it. */
  private Lock allLock = Lock.NONE;

  private int @Nullable [] accessGroup;
  private int @Nullable [] exposureGroup;

  Epochs(Window window) {
    this.window = window;
  }

  void requireAccess(WindowLink link) {
    boolean open =
        allLock != Lock.NONE
            || isLocked(link)
            || link.started
            || (fenced && accessGroup == null && locks == 0);
    if (!open) {
      throw misuse(
          "no access epoch to rank %d is open; call fence, lock that rank, or start a group that has it"
              .formatted(link.rank));
    }
  }

  private static boolean isLocked(WindowLink link) {
    return link.lock == Lock.HELD || link.lock == Lock.UNCHECKED;
  }

  private boolean isPassive() {
    return locks > 0 || allLock != Lock.NONE;
  }

  /** With all ranks: completes all accesses, and opens the next epoch unless told not to. */
  public Synchronization fence(boolean opensEpoch) {
    if (isPassive() || accessGroup != null || exposureGroup != null) {
      throw misuse("a fence must not come inside another epoch, but this rank " + describe());
    }
    fenced = opensEpoch;
    return new WindowBarrier(window, Verb.FENCE);
  }

  /** Lets a group access this rank's memory. The wait is over at once. */
  public Synchronization post(RankGroup origins) {
    if (exposureGroup != null) {
      throw misuse("post was called twice, with no waitFor or successful test in between");
    }
    exposureGroup = window.ranksOf(origins);
    for (int rank : exposureGroup) {
      window.link(rank).signal(Verb.POST, 0);
    }
    return new FlushWait(window);
  }

  /** Waits until each rank of a group has posted. */
  public Synchronization start(RankGroup targets) {
    requireNoAccessEpoch("start", isPassive());
    accessGroup = window.ranksOf(targets);
    for (int rank : accessGroup) {
      window.link(rank).started = true;
    }
    return new GroupWait(window, Verb.POST, accessGroup);
  }

  /** Ends the epoch that {@link #start} began. */
  public Synchronization complete() {
    if (accessGroup == null) {
      throw misuse("complete was called without start");
    }
    FlushWait wait = new FlushWait(window);
    for (int rank : accessGroup) {
      WindowLink link = window.link(rank);
      link.started = false;
      if (window.memory().isDynamic()) {
        wait.remote(link);
      }
      link.signal(Verb.COMPLETE, 0);
      wait.local(link);
    }
    accessGroup = null;
    return wait;
  }

  /** Waits until each rank that was posted to has completed. The caller may drop the wait. */
  public Synchronization awaitOrigins() {
    if (exposureGroup == null) {
      throw misuse("there is no epoch to wait for, because post has not been called");
    }
    return new GroupWait(window, Verb.COMPLETE, exposureGroup);
  }

  void endExposure() {
    exposureGroup = null;
  }

  /**
   * Waits for a rank's lock.
   *
   * @param unchecked whether the program vouches that no lock conflicts, so that no frame is sent
   */
  public Synchronization lock(int rank, boolean exclusive, boolean unchecked) {
    if (rank == RankGroup.PROC_NULL) {
      return new FlushWait(window);
    }
    WindowLink link = window.link(rank);
    requireNoAccessEpoch("lock", allLock != Lock.NONE || link.lock != Lock.NONE);
    locks++;
    if (unchecked) {
      link.lock = Lock.UNCHECKED;
      link.exclusive = exclusive;
      return new FlushWait(window);
    }
    return new LockWait(window, exclusive, rank, rank + 1);
  }

  /** Waits for a shared lock on every rank. */
  public Synchronization lockAll(boolean unchecked) {
    requireNoAccessEpoch("lockAll", isPassive());
    allLock = unchecked ? Lock.UNCHECKED : Lock.HELD;
    return unchecked ? new FlushWait(window) : new LockWait(window, false, 0, window.size());
  }

  private void requireNoAccessEpoch(String call, boolean locked) {
    if (locked || accessGroup != null) {
      throw misuse(call + " can't begin an epoch, because this rank already " + describe());
    }
  }

  /** Completes the accesses to a rank, and gives its lock back. */
  public Synchronization unlock(int rank) {
    if (rank == RankGroup.PROC_NULL) {
      return new FlushWait(window);
    }
    WindowLink link = window.link(rank);
    if (allLock != Lock.NONE) {
      throw misuse("the locks that lockAll has taken must be given back by unlockAll");
    } else if (!isLocked(link)) {
      throw misuse("this rank holds no lock on rank " + rank + "'s window");
    }
    locks--;
    FlushWait wait = new FlushWait(window).remote(link);
    release(link, wait);
    return wait;
  }

  /** Completes all accesses, and gives back the locks of {@link #lockAll}. */
  public Synchronization unlockAll() {
    if (allLock == Lock.NONE) {
      throw misuse("unlockAll was called without lockAll");
    }
    FlushWait wait = flushUnsettled(true);
    if (allLock == Lock.HELD) {
      releaseAll(wait);
    }
    allLock = Lock.NONE;
    return wait;
  }

  /** The target has served all that is ahead of the UNLOCK frame, so no answer is needed first. */
  private static void release(WindowLink link, FlushWait wait) {
    if (link.lock == Lock.HELD) {
      wait.add(link, link.signal(Verb.UNLOCK, 0), 0);
    }
    link.lock = Lock.NONE;
  }

  private void releaseAll(FlushWait wait) {
    for (WindowLink link : window.links()) {
      release(link, wait);
    }
  }

  /** Completes the accesses to a locked rank: at the target too, or only at this rank. */
  public Synchronization flush(int rank, boolean remote) {
    if (rank == RankGroup.PROC_NULL) {
      return new FlushWait(window);
    }
    WindowLink link = window.link(rank);
    if (allLock == Lock.NONE && !isLocked(link)) {
      throw misuse("a flush needs a lock, but this rank holds none on rank " + rank + "'s window");
    }
    return remote ? new FlushWait(window).remote(link) : new FlushWait(window).local(link);
  }

  /** As {@link #flush}, for all ranks. */
  public Synchronization flushAll(boolean remote) {
    if (!isPassive()) {
      throw misuse("a flush needs a lock, but this rank holds none on the window");
    }
    return flushUnsettled(remote);
  }

  private FlushWait flushUnsettled(boolean remote) {
    FlushWait wait = new FlushWait(window);
    for (WindowLink link : window.unsettledLinks()) {
      FlushWait _ = remote ? wait.remote(link) : wait.local(link);
    }
    return wait;
  }

  /**
   * With all ranks: completes all accesses, and frees the window. Locks that are still held are
   * given back, since Open MPI lets a program leave them.
   */
  public Synchronization free() {
    releaseAll(new FlushWait(window));
    return new WindowBarrier(window, Verb.FREE);
  }

  /**
   * The epochs other than a fence's, in words that continue "this rank", or else an empty text. Any
   * thread may ask, but unless it holds the engine the answer is only good for a report.
   */
  String describe() {
    List<String> open = new ArrayList<>();
    if (allLock != Lock.NONE) {
      open.add("has called lockAll");
    } else if (locks > 0) {
      List.copyOf(window.links()).stream()
          .filter(Epochs::isLocked)
          .sorted(Comparator.comparingInt(link -> link.rank))
          .map(
              link ->
                  "holds %s lock on rank %d's window"
                      .formatted(
                          link.exclusive ? "the exclusive" : "a shared",
                          window.worldRank(link.rank)))
          .forEach(open::add);
    }
    if (accessGroup != null) {
      open.add("has called start and not complete");
    }
    if (exposureGroup != null) {
      open.add("has called post and not waitFor");
    }
    return String.join(", and ", open);
  }

  private static MpiErrorException misuse(String text) {
    return new MpiErrorException(ErrorClass.RMA_SYNC, text);
  }

  void save(RecordWriter out) {
    out.writeBoolean(fenced);
    out.writeInt(locks);
    allLock.save(out);
    out.writeReference(accessGroup, "group");
    out.writeReference(exposureGroup, "group");
  }

  void load(RecordReader in) {
    fenced = in.readBoolean();
    locks = in.readInt();
    allLock = Lock.load(in);
    accessGroup = in.readNullable(int[].class);
    exposureGroup = in.readNullable(int[].class);
  }
}
