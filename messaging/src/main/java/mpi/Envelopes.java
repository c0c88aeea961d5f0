package mpi;

import io.dogear.messaging.ErrorClass;
import io.dogear.messaging.MpiErrorException;
import io.dogear.messaging.comm.Communicator;
import io.dogear.messaging.comm.RankGroup;
import io.dogear.messaging.dialect.Dialect;
import io.dogear.messaging.engine.Engine;
import io.dogear.messaging.engine.Receive;
import io.dogear.messaging.engine.Send;
import io.dogear.messaging.engine.SendMode;

/** Checks the rank and tag of a message, and puts them in the engine's terms. */
final class Envelopes {
  private Envelopes() {}

  static void address(
      Send send, MpiMethod method, Communicator on, int destination, int tag, SendMode mode) {
    checkRank(on, destination, "destination");
    checkTag(method, tag);
    send.to(on.context(), on.peers().worldRank(destination), on.rank(), tag, mode);
  }

  static void address(Receive receive, MpiMethod method, Communicator on, int source, int tag) {
    receive.from(on.context(), source(on, source), wantedTag(method, tag));
  }

  static int source(Communicator on, int source) {
    if (source == MPI.ANY_SOURCE) {
      return Engine.ANY_SOURCE;
    }
    checkRank(on, source, "source");
    return source;
  }

  static int wantedTag(MpiMethod method, int tag) {
    if (tag == MPI.ANY_TAG) {
      return Engine.ANY_TAG;
    }
    checkTag(method, tag);
    return tag;
  }

  /** The world ranks that could send what a receive from this source matches. */
  static int[] senders(Communicator on, int source) {
    RankGroup peers = on.peers();
    return source == Engine.ANY_SOURCE ? peers.members() : new int[] {peers.worldRank(source)};
  }

  static boolean isPeer(Communicator on, int rank) {
    return rank >= 0 && rank < on.peers().size();
  }

  private static void checkRank(Communicator on, int rank, String role) {
    if (!isPeer(on, rank)) {
      throw badRank(on.peers(), rank, role);
    }
  }

  private static MpiErrorException badRank(RankGroup peers, int rank, String role) {
    return new MpiErrorException(
        ErrorClass.RANK,
        "the " + role + " is " + rank + ", but the ranks are 0 to " + (peers.size() - 1));
  }

  private static void checkTag(MpiMethod method, int tag) {
    if (tag < 0 && (tag == Engine.ANY_TAG || method.dialect() == Dialect.OPEN_MPI)) {
      throw new MpiErrorException(
          ErrorClass.TAG, "the tag is " + tag + ", but must not be negative");
    }
  }
}
