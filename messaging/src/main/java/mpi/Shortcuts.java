package mpi;

import io.dogear.datatype.TypeMap;
import io.dogear.datatype.buffer.BufferRegion;
import io.dogear.messaging.call.Rank;
import io.dogear.messaging.comm.Communicator;
import io.dogear.messaging.engine.Shortcut;
import org.jspecify.annotations.Nullable;

/**
 * Tries a call by the engine's {@link Shortcut}. That is no place for a checkpoint, so an alerted
 * rank does not take it. Nor does a call with a bad argument, which is reported the ordinary way.
 */
final class Shortcuts {
  private Shortcuts() {}

  /** For the engine's holder: whether this has made a standard send, and counted it as a call. */
  static boolean send(
      Rank rank,
      MpiMethod method,
      Comm comm,
      @Nullable Object buffer,
      int offset,
      int count,
      Datatype type,
      int destination,
      int tag) {
    Communicator on = comm.communicator(method);
    TypeMap map = Datatype.mapOrNull(type);
    if (map == null || rank.isArmed() || tag < 0 || !Envelopes.isPeer(on, destination)) {
      return false;
    }
    long origin = BufferRegion.originOf(buffer, offset, map);
    int peer = on.peers().worldRank(destination);
    Shortcut shortcut = rank.engine().shortcut();
    if (!shortcut.send(buffer, origin, count, map, peer, on.context(), on.rank(), tag, 0)) {
      return false;
    }
    rank.countCall();
    return true;
  }

  /** For the engine's holder: whether this has made a receive, and counted it as a call. */
  static boolean receive(
      Rank rank,
      MpiMethod method,
      Comm comm,
      @Nullable Object buffer,
      int offset,
      int count,
      Datatype type,
      int source,
      int tag) {
    Communicator on = comm.communicator(method);
    TypeMap map = Datatype.mapOrNull(type);
    if (map == null
        || rank.isArmed()
        || (tag < 0 && tag != MPI.ANY_TAG)
        || !(Envelopes.isPeer(on, source) || source == MPI.ANY_SOURCE)) {
      return false;
    }
    Shortcut shortcut = rank.engine().shortcut();
    shortcut.expect(
        on.context(), Envelopes.source(on, source), Envelopes.wantedTag(method, tag), 0, 0);
    if (!shortcut.receive(
        buffer, BufferRegion.originOf(buffer, offset, map), count, map, rank.spins())) {
      return false;
    }
    rank.countCall();
    return true;
  }

  /**
   * The status of the receive just made. This is apart from {@link #receive} so that it is compiled
   * into the program's code, which then allocates no status that it does not keep.
   */
  static Status status(Rank rank, MpiMethod method, Datatype type) {
    Shortcut shortcut = rank.engine().shortcut();
    return Status.of(
        shortcut.source(), shortcut.tag(), shortcut.bytes(), Datatype.mapOf(type), method);
  }
}
