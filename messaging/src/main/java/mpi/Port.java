package mpi;

import io.dogear.messaging.ErrorClass;
import io.dogear.messaging.MpiErrorException;
import io.dogear.messaging.ReservedContext;
import io.dogear.messaging.call.Rank;
import io.dogear.messaging.collective.construct.Construction;
import io.dogear.messaging.collective.construct.Constructions;
import io.dogear.messaging.comm.Communicator;
import io.dogear.messaging.engine.Engine;
import io.dogear.messaging.engine.Send;
import io.dogear.messaging.engine.SendMode;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A place where two groups of this job meet. The connecting root sends an empty message, which
 * tells the accepting root who the other leader is.
 *
 * @param owner the world rank that opened it
 */
record Port(int owner, int number) {
  /** Keeps these constructions apart from those of a program, whose tags are not negative. */
  private static final int BRIDGE_TAG = Integer.MIN_VALUE;

  private static final Pattern NAME = Pattern.compile("dogear-port:(\\d{1,9}):(\\d{1,9})");

  static String open() {
    int number = Session.createKey();
    return "dogear-port:" + Session.worldRank() + ":" + number;
  }

  static void close(String name) {
    Session.freeKey(Errors.guard(OpenMpi.closePort, null, () -> own(name)).number);
  }

  static Intercomm accept(Intracomm comm, String name, int root) {
    Communicator local = comm.communicator(OpenMpi.accept);
    if (local.size() == MPI.COMM_WORLD.getSize()) {
      throw Errors.raise(
          OpenMpi.accept,
          comm,
          ErrorClass.PORT,
          "no rank is left to connect: Dogear's ports join groups within one job, not separate jobs");
    }
    if (local.rank() != root) {
      return join(OpenMpi.accept, comm, root);
    }
    Port port = Errors.guard(OpenMpi.accept, comm, () -> own(name));
    Rank rank = Session.enter();
    try {
      Intercomm blank = new Intercomm();
      AcceptCall call = new AcceptCall();
      call.begin(OpenMpi.accept, comm, blank);
      call.listen(rank.engine(), port);
      rank.await(call);
      return blank;
    } finally {
      rank.exit();
    }
  }

  static Intercomm connect(Intracomm comm, String name, int root) {
    if (comm.communicator(OpenMpi.connect).rank() != root) {
      return join(OpenMpi.connect, comm, root);
    }
    return Creation.create(
        OpenMpi.connect,
        comm,
        new Intercomm(),
        (engine, local) -> {
          Port port = parse(name);
          Construction bridge = bridge(engine, local, root, port.owner);
          Send request = new Send();
          request.to(
              ReservedContext.PORTS.context(),
              port.owner,
              engine.rank(),
              port.number,
              SendMode.STANDARD);
          engine.start(request);
          return bridge;
        });
  }

  static Construction bridge(Engine engine, Communicator local, int root, int otherRoot) {
    Communicator world = MPI.COMM_WORLD.communicator(OpenMpi.connect);
    return Constructions.intercomm(engine, local, root, world, otherRoot, BRIDGE_TAG);
  }

  /** The part of a rank that is not the root, and so need not know the port. */
  private static Intercomm join(MpiMethod method, Intracomm comm, int root) {
    return Creation.create(
        method,
        comm,
        new Intercomm(),
        (engine, local) -> bridge(engine, local, root, MPI.PROC_NULL));
  }

  private static Port own(String name) {
    Port port = parse(name);
    if (port.owner != Session.worldRank() || !Session.isKey(port.number)) {
      throw new MpiErrorException(ErrorClass.PORT, name + " is not a port that this rank has open");
    }
    return port;
  }

  private static Port parse(@Nullable String name) {
    // Programs often receive the name into a larger array of chars, and trim() drops its zeros.
    Matcher parts = NAME.matcher(String.valueOf(name).trim());
    if (!parts.matches()) {
      throw new MpiErrorException(
          ErrorClass.PORT, "\"" + name + "\" is not a name from openPort in this job");
    }
    return new Port(Integer.parseInt(parts.group(1)), Integer.parseInt(parts.group(2)));
  }
}
