package io.dogear.messaging.transport.foreign;

import org.jspecify.annotations.Nullable;

/**
 * The frames that are being received. They are handed over in the order in which they were matched,
 * which by MPI's rules keeps each peer's in order. The few slots serve all peers.
 *
 * <p>Receives from any source are posted ahead, which spares the library a copy. MPICH 5.0.2 on UCX
 * never completes such a receive if its message was there first, so under MPICH a frame is probed
 * for and then received from its sender.
 */
final class PendingReceives {
  private static final int SLOTS = 4;

  /** A slot, and the frame that it is being filled with. */
  static final class Arrival {
    final FrameBuffer slot = FrameBuffer.allocate(NativeTransport.FRAME_BYTES);
    int peer;
    int bytes;
  }

  private final MpiLibrary mpi;
  private final long status = FrameBuffer.allocate(Abi.STATUS_BYTES).frame();
  private final Arrival[] ring = new Arrival[SLOTS];
  private final boolean postsAhead;
  private int oldest;
  private int started;

  PendingReceives(MpiLibrary mpi) {
    this.mpi = mpi;
    this.postsAhead = !mpi.abi.isMpich();
    for (int i = 0; i < SLOTS; i++) {
      ring[i] = new Arrival();
    }
  }

  /** The next whole frame, if there is one. It is valid until the next call. */
  @Nullable Arrival next() {
    while (started < (postsAhead ? SLOTS : 1) && start()) {
      started++;
    }
    if (started == 0) {
      return null;
    }
    Arrival first = ring[oldest];
    if (!mpi.test(first.slot.request(), status)) {
      // Large frames need a handshake each, so let the next one's overlap with this one's data.
      started += started < SLOTS && start() ? 1 : 0;
      return null;
    }
    first.peer = mpi.abi.source(status);
    first.bytes = mpi.receivedBytes(status);
    // Staying in one slot while frames come singly keeps it in the cache.
    oldest = --started == 0 ? 0 : (oldest + 1) % SLOTS;
    return first;
  }

  /** Lets the library work: it may call a send complete while its last bytes are still queued. */
  void makeProgress() {
    boolean _ = mpi.probe(NativeTransport.TAG, status);
  }

  /** Withdraws the receives, once no more frames can come. */
  void close() {
    for (; started > 0; started--) {
      mpi.cancel(ring[(oldest + started - 1) % SLOTS].slot.request());
    }
  }

  private boolean start() {
    if (!postsAhead && !mpi.probe(NativeTransport.TAG, status)) {
      return false;
    }
    int peer = postsAhead ? mpi.abi.anySource() : mpi.abi.source(status);
    FrameBuffer slot = ring[(oldest + started) % SLOTS].slot;
    mpi.startReceive(slot.frame(), slot.capacity(), peer, NativeTransport.TAG, slot.request());
    return true;
  }
}
