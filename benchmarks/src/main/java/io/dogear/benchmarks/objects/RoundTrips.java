package io.dogear.benchmarks.objects;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.util.stream.LongStream;
import mpi.Comm;
import mpi.MPI;
import mpi.MPIException;
import org.apache.fory.Fory;
import org.apache.fory.logging.LoggerFactory;

/**
 * A program of two ranks that pass an object back and forth, each sending on what it has received.
 * For each payload it prints a line with the median microseconds of a round trip.
 *
 * <p>Arguments: a {@link Way}, the milliseconds for each payload, of which the last 40% count, and
 * the names of some {@link Payload}s.
 */
public final class RoundTrips {
  /** How an object travels. The peers serialise it by hand, and send bytes. */
  enum Way {
    OBJECT,
    JDK,
    FORY
  }

  private static final int MORE = 0;
  private static final int LAST = 1;
  private static final int MAX_BYTES = 2 << 20;

  private final Comm world = MPI.COMM_WORLD;
  private final Way way;
  private final int peer;
  private final Object[] slot = new Object[1];
  private final byte[] received = new byte[MAX_BYTES];

  /** Is made only where it is used, since it starts a compiler. */
  private static final class SharedFory {
    static final Fory INSTANCE = make();

    private static Fory make() {
      LoggerFactory.disableLogging();
      Fory fory = Fory.builder().withRefTracking(true).build();
      fory.register(Payload.Particle.class);
      return fory;
    }
  }

  private RoundTrips(Way way) throws MPIException {
    this.way = way;
    peer = 1 - world.getRank();
  }

  /** Runs one rank. */
  public static void main(String[] args) throws Exception {
    MPI.Init(args);
    RoundTrips trips = new RoundTrips(Way.valueOf(args[0]));
    long nanos = Long.parseLong(args[1]) * 1_000_000;
    for (int i = 2; i < args.length; i++) {
      if (trips.peer == 0) {
        trips.answer();
      } else {
        trips.slot[0] = Payload.valueOf(args[i]).make();
        trips.roundTrip(MORE);
        long _ = trips.medianNanos(nanos * 3 / 5);
        System.out.println(trips.medianNanos(nanos * 2 / 5) / 1e3);
        trips.roundTrip(LAST);
      }
    }
    MPI.Finalize();
  }

  private long medianNanos(long forNanos) throws Exception {
    LongStream.Builder times = LongStream.builder();
    long start = System.nanoTime();
    long now = start;
    do {
      long before = now;
      roundTrip(MORE);
      now = System.nanoTime();
      times.add(now - before);
    } while (now - start < forNanos);
    long[] sorted = times.build().sorted().toArray();
    return sorted[sorted.length / 2];
  }

  private void roundTrip(int tag) throws Exception {
    send(tag);
    receive();
  }

  private void answer() throws Exception {
    for (int tag = MORE; tag == MORE; ) {
      tag = receive();
      send(tag);
    }
  }

  private void send(int tag) throws MPIException, IOException {
    if (way == Way.OBJECT) {
      world.send(slot, 1, MPI.OBJECT, peer, tag);
      return;
    }
    byte[] bytes = way == Way.FORY ? SharedFory.INSTANCE.serialize(slot[0]) : serialise(slot[0]);
    world.send(bytes, bytes.length, MPI.BYTE, peer, tag);
  }

  private static byte[] serialise(Object object) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
      out.writeObject(object);
    }
    return bytes.toByteArray();
  }

  /** Receives into the slot, and returns the tag. */
  private int receive() throws MPIException, IOException, ClassNotFoundException {
    if (way == Way.OBJECT) {
      return world.recv(slot, 1, MPI.OBJECT, peer, MPI.ANY_TAG).getTag();
    }
    int tag = world.recv(received, MAX_BYTES, MPI.BYTE, peer, MPI.ANY_TAG).getTag();
    slot[0] =
        way == Way.FORY
            ? SharedFory.INSTANCE.deserialize(received)
            : new ObjectInputStream(new ByteArrayInputStream(received)).readObject();
    return tag;
  }
}
