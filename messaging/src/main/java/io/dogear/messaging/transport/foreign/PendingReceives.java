package io.dogear.messaging.transport.foreign;

/**
 * The packets that are being received. They are handed over in the order in which they were
 * matched, which by MPI's rules keeps each peer's in order. The few slots serve all peers.
 *
 * <p>Receives from any source are persistent and posted ahead, which spares the library a copy.
 * MPICH 5.0.2 on UCX never completes such a receive if its message was there first, so under MPICH
 * a packet is probed for and then received from its sender.
 */
final class PendingReceives {
  private static final int SLOTS = 4;

  private final MpiLibrary mpi;
  private final long status = FrameBuffer.allocate(Abi.STATUS_BYTES).frame();
  private final FrameBuffer[] ring = new FrameBuffer[SLOTS];
  private final boolean postsAhead;
  private int oldest;
  private int started;

  PendingReceives(MpiLibrary mpi, HugePagePool memory) {
    this.mpi = mpi;
    this.postsAhead = !mpi.abi.isMpich();
    for (int i = 0; i < SLOTS; i++) {
      ring[i] = memory.allocate(PacketFormat.HEADER_BYTES + NativeTransport.FRAME_BYTES);
      if (postsAhead) {
        mpi.prepareReceive(
            ring[i].frame(), ring[i].capacity(), NativeTransport.TAG, ring[i].request());
      }
    }
  }

  /** The address of the next whole packet, which is valid until the next call, or else 0. */
  long next() {
    while (started < (postsAhead ? SLOTS : 1) && start()) {
      started++;
    }
    if (started == 0) {
      return 0;
    }
    FrameBuffer first = ring[oldest];
    if (!mpi.test(first.request(), status)) {
      // Large frames need a handshake each, so let the next one's overlap with this one's data.
      started += started < SLOTS && start() ? 1 : 0;
      return 0;
    }
    // Staying in one slot while frames come singly keeps it in the cache.
    oldest = --started == 0 ? 0 : (oldest + 1) % SLOTS;
    return first.frame();
  }

  /** Lets the library work: it may call a send complete while its last bytes are still queued. */
  void makeProgress() {
    boolean _ = mpi.probe(NativeTransport.TAG, status);
  }

  /** Withdraws the receives, once no more frames can come. */
  void close() {
    for (; started > 0; started--) {
      mpi.cancel(ring[(oldest + started - 1) % SLOTS].request());
    }
    for (int i = 0; postsAhead && i < SLOTS; i++) {
      mpi.free(ring[i].request());
    }
  }

  private boolean start() {
    FrameBuffer slot = ring[(oldest + started) % SLOTS];
    if (postsAhead) {
      mpi.start(slot.request());
    } else if (mpi.probe(NativeTransport.TAG, status)) {
      int peer = mpi.abi.source(status);
      mpi.startReceive(slot.frame(), slot.capacity(), peer, NativeTransport.TAG, slot.request());
    } else {
      return false;
    }
    return true;
  }
}
