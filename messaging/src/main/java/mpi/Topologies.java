package mpi;

import io.dogear.messaging.ErrorClass;
import io.dogear.messaging.MpiErrorException;
import io.dogear.messaging.call.CurrentRank;
import io.dogear.messaging.collective.construct.Constructions;
import io.dogear.messaging.comm.CartesianTopology;
import io.dogear.messaging.comm.Communicator;
import io.dogear.messaging.comm.Dimensions;
import io.dogear.messaging.comm.DistGraphTopology;
import io.dogear.messaging.comm.GraphTopology;
import io.dogear.messaging.comm.Topology;
import io.dogear.messaging.dialect.Dialect;
import java.util.function.BiFunction;

/** The questions about grids and graphs that both dialects' classes ask. */
final class Topologies {
  private Topologies() {}

  static int kind(MpiMethod method, Comm comm) {
    return switch (comm.communicator(method).topology()) {
      case null -> MPI.UNDEFINED;
      case CartesianTopology _ -> MPI.CART;
      case GraphTopology _ -> MPI.GRAPH;
      case DistGraphTopology _ -> MPI.DIST_GRAPH;
    };
  }

  static Creation.Recipe grid(int[] dims, boolean[] periods) {
    return (engine, parent) ->
        Constructions.cartesian(engine, parent, new CartesianTopology(dims, periods));
  }

  static Creation.Recipe subgrid(boolean[] remainDims) {
    return (engine, parent) -> Constructions.subgrid(engine, parent, remainDims);
  }

  static Creation.Recipe graph(int[] index, int[] edges) {
    return (engine, parent) -> Constructions.graph(engine, parent, new GraphTopology(index, edges));
  }

  static CartParms gridShape(MpiMethod method, Comm comm) {
    return ask(
        method,
        comm,
        CartesianTopology.class,
        (grid, rank) -> {
          CartParms shape = new CartParms();
          shape.dims = grid.dims();
          shape.periods = grid.periods();
          shape.coords = grid.coordinates(rank);
          return shape;
        });
  }

  static int rankAt(MpiMethod method, Comm comm, int[] coords) {
    return ask(method, comm, CartesianTopology.class, (grid, _) -> grid.rank(coords));
  }

  static int[] coordinates(MpiMethod method, Comm comm, int rank) {
    return ask(method, comm, CartesianTopology.class, (grid, _) -> grid.coordinates(rank));
  }

  static ShiftParms shift(MpiMethod method, Comm comm, int dimension, int steps) {
    return ask(
        method,
        comm,
        CartesianTopology.class,
        (grid, rank) ->
            new ShiftParms(
                grid.shift(rank, dimension, -steps), grid.shift(rank, dimension, steps)));
  }

  static int mapGrid(MpiMethod method, Comm comm, int[] dims, boolean[] periods) {
    return Errors.guard(
        method, comm, () -> new CartesianTopology(dims, periods).map(comm.communicator(method)));
  }

  static void fillDimensions(MpiMethod method, int nodes, int[] dims) {
    boolean firstRelease =
        CurrentRank.installed() != null && CurrentRank.host().placement().beganOnFirstRelease();
    try {
      if (method.dialect() == Dialect.MPI_JAVA || firstRelease) {
        Dimensions.fillEvenly(nodes, dims);
      } else {
        Dimensions.fillGreedily(nodes, dims);
      }
    } catch (MpiErrorException failure) {
      throw Errors.raise(method, null, failure);
    }
  }

  static GraphParms graphShape(MpiMethod method, Comm comm) {
    return ask(
        method,
        comm,
        GraphTopology.class,
        (graph, _) -> {
          GraphParms shape = new GraphParms();
          shape.index = graph.index();
          shape.edges = graph.edges();
          return shape;
        });
  }

  static int[] neighbours(MpiMethod method, Comm comm, int rank) {
    return ask(method, comm, GraphTopology.class, (graph, _) -> graph.destinations(rank));
  }

  static DistGraphNeighbors edges(MpiMethod method, Comm comm) {
    return ask(method, comm, DistGraphTopology.class, DistGraphNeighbors::new);
  }

  static int mapGraph(MpiMethod method, Comm comm, int[] index, int[] edges) {
    return Errors.guard(
        method, comm, () -> new GraphTopology(index, edges).map(comm.communicator(method)));
  }

  /** Puts a question to the topology and this rank's number. */
  private static <T extends Topology, R> R ask(
      MpiMethod method, Comm comm, Class<T> kind, BiFunction<T, Integer, R> question) {
    Communicator on = comm.communicator(method);
    Topology topology = on.topology();
    if (topology == null || !kind.isInstance(topology)) {
      throw Errors.raise(
          method,
          comm,
          ErrorClass.TOPOLOGY,
          "the communicator does not have the kind of topology that this call needs");
    }
    return Errors.guard(method, comm, () -> question.apply(kind.cast(topology), on.rank()));
  }
}
