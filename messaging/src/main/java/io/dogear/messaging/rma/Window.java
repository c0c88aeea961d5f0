package io.dogear.messaging.rma;

import static java.util.Objects.requireNonNull;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.base.record.Stateful;
import io.dogear.datatype.TypeMap;
import io.dogear.messaging.ErrorClass;
import io.dogear.messaging.MpiErrorException;
import io.dogear.messaging.comm.Communicator;
import io.dogear.messaging.comm.RankGroup;
import io.dogear.messaging.engine.WindowChannel;
import io.dogear.messaging.engine.WindowFrame;
import io.dogear.messaging.reduce.BuiltinOperator;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One rank's view of a window: memory that each rank of a communicator exposes to the others.
 *
 * <p>No rank ever touches another's memory. An access travels as frames, also to this rank itself,
 * and the target carries it out when it reads them. So an access is in exactly one place at any
 * moment: at its origin, in a channel, or done. Whoever calls a method holds the engine.
 */
public final class Window implements Stateful {
  private final Epochs epochs = new Epochs(this);
  private final WindowLock lock = new WindowLock(this::grant);
  private final List<WindowLink> links = new ArrayList<>();

  /** Has every link that is not settled, and perhaps others. */
  private final List<WindowLink> listed = new ArrayList<>();

  private long id;
  private @Nullable Communicator comm;
  private WindowMemory memory = WindowMemory.dynamic();

  /** For each rank, the size of its memory and its displacement unit, both in bytes. */
  private long[] shapes = {};

  private @Nullable Windows owner;
  private @Nullable WindowLink[] byWorldRank = {};

  Window() {}

  Window(Communicator comm, WindowMemory memory, long[] shapes) {
    this.id = comm.context().id();
    this.comm = comm;
    this.memory = memory;
    this.shapes = shapes;
  }

  void connect(Windows to) {
    owner = to;
    byWorldRank = new WindowLink[to.engine().size()];
    for (WindowLink link : links) {
      byWorldRank[worldRank(link.rank)] = link;
      link.resume();
    }
  }

  WindowChannel openChannel(int rank) {
    return owner().engine().windowChannel(worldRank(rank));
  }

  void close() {
    owner().remove(this);
  }

  private Windows owner() {
    return requireNonNull(owner);
  }

  long id() {
    return id;
  }

  /** The window's ranks, with a context that is the window's own. */
  public Communicator communicator() {
    return requireNonNull(comm);
  }

  public WindowMemory memory() {
    return memory;
  }

  public Epochs epochs() {
    return epochs;
  }

  int rank() {
    return communicator().rank();
  }

  int size() {
    return communicator().size();
  }

  int worldRank(int rank) {
    return communicator().group().worldRank(rank);
  }

  /** The rank that is this far ahead of this one on a ring. The distance is less than the size. */
  int neighbour(int distance) {
    int rank = rank() + distance;
    return rank < 0 ? rank + size() : rank >= size() ? rank - size() : rank;
  }

  /** The ranks in the window of a group's members. */
  int[] ranksOf(RankGroup group) {
    int[] ranks = group.members();
    for (int i = 0; i < ranks.length; i++) {
      ranks[i] = communicator().group().rankOf(ranks[i]);
      if (ranks[i] == RankGroup.UNDEFINED) {
        throw new MpiErrorException(
            ErrorClass.GROUP,
            "the group has world rank " + group.worldRank(i) + ", which the window lacks");
      }
    }
    return ranks;
  }

  WindowLink link(int rank) {
    WindowLink link = byWorldRank[worldRank(rank)];
    if (link == null) {
      link = new WindowLink(this, rank, size());
      byWorldRank[worldRank(rank)] = link;
      links.add(link);
    }
    return link;
  }

  List<WindowLink> links() {
    return links;
  }

  void list(WindowLink link) {
    listed.add(link);
    link.listed = true;
  }

  /** The links that a flush has to do something for. Flushing them does not change the list. */
  List<WindowLink> unsettledLinks() {
    for (int i = listed.size() - 1; i >= 0; i--) {
      WindowLink link = listed.get(i);
      if (link.isSettled()) {
        link.listed = false;
        listed.set(i, listed.getLast());
        listed.removeLast();
      }
    }
    return listed;
  }

  /**
   * Starts an access whose buffers are bound. If this throws, no byte of it has moved.
   *
   * @param operator REPLACE for a put or a compare-and-swap, and NO_OP for a get
   * @param displacement in the target's units
   * @return null, or what the caller must wait for because too many accesses are unfinished
   */
  public @Nullable Synchronization start(
      Access access,
      Verb verb,
      BuiltinOperator operator,
      int target,
      long displacement,
      int count,
      TypeMap type) {
    if (target == RankGroup.PROC_NULL) {
      var _ = access.end();
      return null;
    }
    WindowLink link = link(target);
    epochs.requireAccess(link);
    if (displacement < 0) {
      throw new MpiErrorException(
          ErrorClass.DISP, "the target's displacement is negative: " + displacement);
    } else if (operator == BuiltinOperator.NO_OP) {
      access.origin().clear();
    }
    try {
      AccessChecks.requireFit(access, verb, operator, count, type, owner().accumulators);
      long atBytes = Math.multiplyExact(displacement, shapes[2 * target + 1]);
      if (!access.aim(verb, operator, atBytes, count, type)) {
        var _ = access.end();
        return null;
      } else if (memory.isDynamic()) {
        // The target checks the place, and must be able to count that far.
        long _ = WindowMemory.lowest(atBytes, count, type);
        long _ = WindowMemory.highest(atBytes, count, type);
      } else {
        AccessChecks.requireInside(verb, target, shapes[2 * target], atBytes, count, type);
      }
    } catch (ArithmeticException e) {
      throw new MpiErrorException(
          ErrorClass.RMA_RANGE, count + " x " + type + " reach further than 64 bits can count");
    }
    link.issue(access);
    return link.isCrowded() ? new FlushWait(this).add(link, link.issued(), link.lastFetch()) : null;
  }

  void onFrame(int peer, WindowFrame frame, @Nullable Object base, long payload, int bytes) {
    WindowLink known = byWorldRank[peer];
    WindowLink link = known != null ? known : link(communicator().group().rankOf(peer));
    Verb verb = Verb.of(frame.verb());
    switch (verb) {
      case PUT, ACCUMULATE -> {
        owner().server.serve(memory, link, frame, base, payload, bytes);
        link.onWritten(frame.length());
      }
      case GET, GET_ACCUMULATE, FETCH_AND_OP, COMPARE_AND_SWAP ->
          owner().server.serve(memory, link, frame, base, payload, bytes);
      case FLUSH -> link.answer(Verb.FLUSHED.header(id, frame.offset()));
      case LOCK_SHARED, LOCK_EXCLUSIVE -> lock.acquire(link.rank, verb == Verb.LOCK_EXCLUSIVE);
      case TRY_SHARED -> {
        if (!lock.tryAcquire(link.rank, false)) {
          link.answer(Verb.DENIED.header(id, 0));
        }
      }
      case INSIST -> lock.insist(link.rank);
      case UNLOCK -> lock.release(link.rank);
      case POST, COMPLETE, FENCE, FREE -> link.onNotice(verb);
      case QUIET -> link.quietToken = frame.offset();
      case FETCHED -> link.onFetched(base, payload, bytes);
      case CREDIT -> link.onCredit(frame.offset());
      case FLUSHED -> link.onFlushed(frame.offset());
      case GRANTED, DENIED -> link.onLockAnswer(verb == Verb.GRANTED);
      case REFUSED ->
          link.onRefused(
              AccessChecks.refusal(frame, link.rank, memory.isDynamic()), frame.length());
    }
  }

  private void grant(int rank) {
    link(rank).answer(Verb.GRANTED.header(id, 0));
  }

  @Override
  public void saveRecord(RecordWriter out) {
    out.writeLong(id);
    out.writeReference(comm, "communicator");
    out.writeReference(shapes, "sizes");
    memory.save(out);
    epochs.save(out);
    lock.save(out);
    out.writeInt(links.size());
    for (WindowLink link : links) {
      out.writeInt(link.rank);
      link.save(out);
    }
  }

  @Override
  public void loadRecord(RecordReader in) {
    id = in.readLong();
    comm = in.read(Communicator.class);
    shapes = in.read(long[].class);
    memory = WindowMemory.load(in);
    epochs.load(in);
    lock.load(in);
    for (int left = in.readCount(); left > 0; left--) {
      WindowLink link = new WindowLink(this, in.readInt(), Math.max(1, shapes.length / 2));
      if (link.rank < 0 || link.rank >= shapes.length / 2) {
        throw in.malformed("a window has no rank " + link.rank);
      }
      link.load(in);
      links.add(link);
      list(link);
    }
  }
}
