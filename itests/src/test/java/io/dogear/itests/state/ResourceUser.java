package io.dogear.itests.state;

import java.io.IOException;
import java.lang.reflect.Field;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.ArrayList;
import java.util.List;
import mpi.MPI;
import org.crac.CheckpointException;
import org.crac.Context;
import org.crac.Core;
import org.crac.Resource;
import software.amazon.lambda.powertools.metrics.MetricsFactory;

/** Keeps two sockets across checkpoints, beside a library that has a resource of its own. */
public final class ResourceUser {
  private static final List<String> EVENTS = new ArrayList<>();
  private static final Context<Resource> CONTEXT = Core.getGlobalContext();

  private static final class Server implements Resource {
    private final String name;
    private ServerSocket socket;
    private boolean objects;

    Server(String name) throws IOException {
      this.name = name;
      listen();
      CONTEXT.register(this);
    }

    private void listen() throws IOException {
      socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
    }

    @Override
    public void beforeCheckpoint(Context<? extends Resource> context) throws IOException {
      if (objects) {
        throw new IOException("not now");
      }
      EVENTS.add("-" + name);
      socket.close();
      socket = null;
    }

    @Override
    public void afterRestore(Context<? extends Resource> context) throws IOException {
      EVENTS.add("+" + name);
      if (socket == null) {
        listen();
      }
    }
  }

  private ResourceUser() {}

  public static void main(String[] args) throws Exception {
    MPI.Init(args);
    Server a = new Server("a");
    Server b = new Server("b");
    // Powertools for AWS Lambda registers a resource that makes its singleton before a checkpoint.
    // It gets a provider that does nothing, and the pom leaves out the one that can send metrics.
    Field singleton = MetricsFactory.class.getDeclaredField("metricsProxy");
    singleton.setAccessible(true);
    for (int step = 0; step < 2; step++) {
      MetricsFactory.setMetricsProvider(() -> null);
      boolean before = singleton.get(null) != null;
      MPI.COMM_WORLD.barrier();
      if (MPI.COMM_WORLD.getRank() == 0) {
        Core.checkpointRestore();
        Crash.ifAsked("crash-" + step);
      }
      MPI.COMM_WORLD.barrier();
      EVENTS.add(before + ">" + (singleton.get(null) != null));
    }
    System.out.println(EVENTS + " " + a.socket.isBound() + " " + b.socket.isBound());
    MPI.COMM_WORLD.barrier();
    if (MPI.COMM_WORLD.getRank() == 0) {
      a.objects = true;
      try {
        Core.checkpointRestore();
      } catch (CheckpointException e) {
        System.out.println(e.getSuppressed()[0] + ", and b is open: " + b.socket.isBound());
      }
    }
    MPI.Finalize();
  }
}
