package mpi;

import io.dogear.base.record.RecordCatalog;
import io.dogear.base.record.Stateful;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Makes the blank objects of the {@code mpi} package, for a checkpoint to fill. Not for programs.
 */
public final class Handles implements RecordCatalog {
  /** For {@link java.util.ServiceLoader}. */
  public Handles() {}

  @Override
  public @Nullable Stateful blank(String kind) {
    if (!kind.startsWith("mpi.")) {
      return null;
    }
    return switch (kind) {
      case "mpi.call.accept/1" -> new AcceptCall();
      case "mpi.call.collective/1" -> new CollectiveCall();
      case "mpi.call.completion/1" -> new Completion(Completion.Form.WAIT_ALL);
      case "mpi.call.creation/1" -> new Creation();
      case "mpi.call.finalize/1" -> new FinalizingCall();
      case "mpi.call.probe/1" -> new ProbeCall();
      case "mpi.call.returning/1" -> new ReturningCall();
      case "mpi.call.transfer/1" -> new BlockingCall();
      case "mpi.comm.intra/1" -> new Intracomm();
      case "mpi.comm.inter/1" -> new Intercomm();
      case "mpi.comm.grid/1" -> new CartComm();
      case "mpi.comm.graph/1" -> new GraphComm();
      case "mpi.complex.double/1" -> DoubleComplex.get(new double[0]);
      case "mpi.complex.float/1" -> FloatComplex.get(new float[0]);
      case "mpi.count/1" -> new Count(0);
      case "mpi.data.double-int/1" -> MPI.doubleInt.newData();
      case "mpi.data.float-int/1" -> MPI.floatInt.newData();
      case "mpi.data.int-int/1" -> MPI.int2.newData();
      case "mpi.data.long-int/1" -> MPI.longInt.newData();
      case "mpi.data.short-int/1" -> MPI.shortInt.newData();
      case "mpi.exception/1" -> new MPIException();
      case "mpi.graph-shape/1" -> new GraphParms();
      case "mpi.grid-shape/1" -> new CartParms();
      case "mpi.group/1" -> new Group(null);
      case "mpi.info/1" -> new Info();
      case "mpi.message/1" -> new Message();
      case "mpi.neighbours/1" -> new DistGraphNeighbors();
      case "mpi.op.user/1" -> new Op();
      case "mpi.packed/1" -> new mpjbuf.Buffer(0);
      case "mpi.request/1" -> new Request(MPI.COMM_NULL);
      case "mpi.request.persistent/1" -> new Prequest(MPI.COMM_NULL);
      case Session.FIRST_KIND -> Session.ofFirstKind();
      case "mpi.shift/1" -> new ShiftParms(0, 0);
      case "mpi.status/1" -> new Status();
      case "mpi.type/1" -> new Datatype();
      case "mpi.typed-function/1" -> new TypedFunction();
      case "mpi.version/1" -> new Version();
      default -> singleton(kind);
    };
  }

  private static @Nullable Stateful singleton(String kind) {
    List<Stateful> singletons =
        new ArrayList<>(
            List.of(
                Session.INSTANCE,
                MPI.COMM_WORLD,
                MPI.COMM_SELF,
                MPI.COMM_NULL,
                MPI.GROUP_EMPTY,
                MPI.GROUP_NULL,
                MPI.REQUEST_NULL,
                MPI.EMPTY_STATUS,
                MPI.INFO_ENV,
                MPI.INFO_NULL,
                MPI.ERRORS_ARE_FATAL,
                MPI.ERRORS_RETURN,
                MPI.int2,
                MPI.shortInt,
                MPI.longInt,
                MPI.floatInt,
                MPI.doubleInt));
    singletons.addAll(Datatype.PREDEFINED);
    singletons.addAll(Op.PREDEFINED);
    for (Stateful singleton : singletons) {
      if (singleton.recordKind().equals(kind)) {
        return singleton;
      }
    }
    return null;
  }
}
