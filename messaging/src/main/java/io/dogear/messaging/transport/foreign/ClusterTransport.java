package io.dogear.messaging.transport.foreign;

import io.dogear.base.host.CpuLimits;
import io.dogear.base.host.Host;
import io.dogear.base.thread.ServiceThreads;
import io.dogear.datatype.buffer.BufferLoan;
import io.dogear.messaging.transport.Mailboxes;
import io.dogear.messaging.transport.Transport;
import io.dogear.messaging.transport.shm.SharedMemory;
import io.dogear.messaging.transport.shm.ShmTransport;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The transport of a job that a native MPI's launcher started: rings within a host, MPI between.
 */
public final class ClusterTransport implements Transport {
  private final NativeTransport remote;
  private final ShmTransport shared;
  private final Heartbeats heartbeats;
  private final List<Integer> watched;
  private final int localRanks;
  private final boolean oversubscribed;
  private final int ownCores;
  private final int host;
  private final int[] placement;

  /** The world ranks that share this one's memory, in the order of their numbers there. */
  private final int[] neighbours;

  /** By world rank, the number in the shared memory, or a negative one. */
  private final int[] localNumbers;

  /** The cores left to the host's other ranks, if those have no memory to announce theirs in. */
  private final BitSet othersCores;

  /**
   * Connects the ranks. All of them call this together.
   *
   * @param sharedMemory whether ranks on one host use rings; a rank's sends to itself always do
   */
  ClusterTransport(MpiLibrary mpi, boolean sharedMemory, ServiceThreads threads) {
    int rank = mpi.rank();
    List<String> hosts = mpi.exchange(Host.descriptorSpace());
    int[] local =
        IntStream.range(0, mpi.size()).filter(r -> hosts.get(r).equals(hosts.get(rank))).toArray();
    this.localRanks = local.length;
    int first = 0;
    while (!Host.current().contains(hosts.get(first))) {
      first++;
    }
    this.host = first;
    this.placement = placementOf(hosts);
    this.neighbours = sharedMemory ? local : new int[] {rank};
    this.localNumbers = new int[mpi.size()];
    Arrays.setAll(localNumbers, peer -> Arrays.binarySearch(neighbours, peer));
    try (SharedMemory made =
        neighbours[0] == rank ? SharedMemory.create(neighbours.length) : null) {
      String locator = mpi.exchange(made == null ? "" : made.locator()).get(neighbours[0]);
      this.shared = new ShmTransport(locator, localNumbers[rank], neighbours);
      // This exchange is also a barrier: the memory can be reached only while its maker holds it.
      List<String> cores = IntStream.of(local).mapToObj(mpi.exchange(CoreSets.own())::get).toList();
      int index = Arrays.binarySearch(local, rank);
      this.oversubscribed = takesTurns(cores, index);
      this.othersCores = sharedMemory ? new BitSet() : CoreSets.dealtToOthers(cores, index);
      this.ownCores = CoreSets.share(cores.get(index), cores);
    }
    this.watched = watchedBy(rank, hosts);
    this.heartbeats = new Heartbeats(mpi, watched);
    this.remote = new NativeTransport(mpi, heartbeats, threads);
  }

  /** A launcher may have bound each rank to cores of its own. A quota is for all ranks together. */
  private static boolean takesTurns(List<String> cores, int index) {
    return cores.size() > Runtime.getRuntime().availableProcessors()
        && (CoreSets.areShared(cores.get(index), cores)
            || cores.size() > Math.ceil(CpuLimits.quota()));
  }

  private static int[] placementOf(List<String> hosts) {
    Map<String, Integer> lowest = new HashMap<>();
    int[] placement = new int[hosts.size()];
    for (int rank = 0; rank < placement.length; rank++) {
      Integer known = lowest.putIfAbsent(hosts.get(rank), rank);
      placement[rank] = known == null ? rank : known;
    }
    return lowest.size() == 1 ? new int[0] : placement;
  }

  /** The first ranks of the hosts form a ring, in which each watches both its neighbours. */
  static List<Integer> watchedBy(int rank, List<String> hosts) {
    Set<String> seen = new HashSet<>();
    List<Integer> ring = new ArrayList<>();
    for (int each = 0; each < hosts.size(); each++) {
      if (seen.add(hosts.get(each))) {
        ring.add(each);
      }
    }
    int at = ring.indexOf(rank);
    int length = ring.size();
    return at < 0 || length == 1
        ? List.of()
        : List.copyOf(
            new TreeSet<>(
                List.of(ring.get((at + 1) % length), ring.get((at + length - 1) % length))));
  }

  /** The ranks on other hosts that send this rank a heartbeat several times a second. */
  public List<Integer> watched() {
    return watched;
  }

  @Override
  public @Nullable Mailboxes mailboxes() {
    Mailboxes local = shared.mailboxes();
    return local == null ? null : local.ofWorldRanks(neighbours);
  }

  /** For Dogear's own traffic between hosts, which no checkpoint logs. */
  public SideChannel sideChannel() {
    return remote.side;
  }

  /** Whether beats are still due: until all ranks are closing. Any thread may ask. */
  public boolean isOpen() {
    return remote.isOpen();
  }

  /** How many beats have come from one of the {@link #watched}. Any thread may ask. */
  public long beatsFrom(int peer) {
    return heartbeats.heard(watched.indexOf(peer));
  }

  @Override
  public int rank() {
    return remote.rank();
  }

  @Override
  public int size() {
    return remote.size();
  }

  @Override
  public int host() {
    return host;
  }

  @Override
  public int[] placement() {
    return placement;
  }

  @Override
  public int localRanks() {
    return localRanks;
  }

  @Override
  public int cores() {
    return Math.max(1, (int) Math.min(ownCores, CpuLimits.quota() / localRanks));
  }

  @Override
  public boolean isOversubscribed() {
    return oversubscribed;
  }

  @Override
  public void announceCore(int core) {
    shared.announceCore(core);
  }

  @Override
  public boolean isCoreTaken(int core) {
    return shared.isCoreTaken(core) || (core >= 0 && othersCores.get(core));
  }

  @Override
  public int maxFrameBytes(int peer) {
    int local = localNumbers[peer];
    return local >= 0 ? shared.maxFrameBytes(local) : remote.maxFrameBytes(peer);
  }

  @Override
  public long fragmentBytes(int peer, long messageBytes) {
    int local = localNumbers[peer];
    return local >= 0
        ? shared.fragmentBytes(local, messageBytes)
        : remote.fragmentBytes(peer, messageBytes);
  }

  @Override
  public long claim(int peer, int bytes) {
    int local = localNumbers[peer];
    return local >= 0 ? shared.claim(local, bytes) : remote.claim(peer, bytes);
  }

  @Override
  public void publish(int peer, int bytes) {
    int local = localNumbers[peer];
    if (local >= 0) {
      shared.publish(local, bytes);
    } else {
      remote.publish(peer, bytes);
    }
  }

  @Override
  public void publishAhead(int peer, int bytes) {
    if (localNumbers[peer] >= 0) {
      publish(peer, bytes);
    } else {
      remote.publishAhead(peer, bytes);
    }
  }

  @Override
  public void allowBatching(boolean allowed) {
    remote.allowBatching(allowed);
  }

  @Override
  public void flush() {
    remote.flush();
  }

  @Override
  public int loanBytes(int peer, long messageBytes) {
    return localNumbers[peer] >= 0 ? 0 : remote.loanBytes(peer, messageBytes);
  }

  @Override
  public void publishWithLoan(int peer, int bytes, BufferLoan payload) {
    remote.publishWithLoan(peer, bytes, payload);
  }

  @Override
  public void receivePayloadsInto(PayloadTarget target) {
    remote.receivePayloadsInto(target);
  }

  @Override
  public int poll(FrameHandler handler) {
    int frames = shared.poll(handler);
    return neighbours.length == localNumbers.length ? frames : frames + remote.poll(handler);
  }

  @Override
  public int poll(int peer, FrameHandler handler) {
    remote.flush();
    int local = localNumbers[peer];
    return local >= 0 ? shared.poll(local, handler) : remote.poll(handler);
  }

  @Override
  public void close() {
    shared.close();
    remote.close();
  }
}
