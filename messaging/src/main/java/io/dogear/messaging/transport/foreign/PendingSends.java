package io.dogear.messaging.transport.foreign;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The frames that the native MPI has been given and has not finished with.
 *
 * <p>Each peer has its own bound, so one that is not receiving holds up no other. Slots are shared,
 * so memory follows what is on its way and not the number of peers.
 */
final class PendingSends {
  /** A slot holds a power of two, and this much more for a frame's header. */
  private static final int HEADER_BYTES = 64;

  /** What a frame counts for at least, which bounds the library's requests too. */
  private static final int MIN_CHARGE_BYTES = 2048;

  private static final int PEER_BYTES = 4 * NativeTransport.FRAME_BYTES;

  private static final class PeerQueue {
    final ArrayDeque<FrameBuffer> slots = new ArrayDeque<>(1);
    int bytes;
  }

  private final MpiLibrary mpi;
  private final long status = FrameBuffer.allocate(Abi.STATUS_BYTES).frame();
  private final @Nullable PeerQueue[] queues;
  private final ArrayDeque<PeerQueue> busy = new ArrayDeque<>();
  private final List<ArrayDeque<FrameBuffer>> spares = new ArrayList<>();
  private @Nullable FrameBuffer claimed;

  PendingSends(MpiLibrary mpi) {
    this.mpi = mpi;
    this.queues = new PeerQueue[mpi.size()];
    while (spares.size() <= sizeClass(NativeTransport.FRAME_BYTES)) {
      spares.add(new ArrayDeque<>());
    }
  }

  long claim(int peer, int bytes) {
    if (claimed != null) {
      // The last frame was never published, because packing it failed.
      free(claimed);
      claimed = null;
    }
    int sizeClass = sizeClass(bytes);
    int capacity = (1 << sizeClass) + HEADER_BYTES;
    PeerQueue queue = queues[peer];
    if (queue == null) {
      queues[peer] = new PeerQueue();
    } else if (queue.bytes + capacity > PEER_BYTES) {
      return 0;
    }
    FrameBuffer spare = spares.get(sizeClass).poll();
    claimed = spare != null ? spare : FrameBuffer.allocate(capacity);
    return claimed.frame();
  }

  void publish(int peer, int bytes) {
    FrameBuffer slot = Objects.requireNonNull(claimed);
    claimed = null;
    mpi.startSend(slot.frame(), bytes, peer, NativeTransport.TAG, slot.request());
    if (mpi.test(slot.request(), status)) {
      free(slot);
      return;
    }
    PeerQueue queue = Objects.requireNonNull(queues[peer]);
    if (queue.slots.isEmpty()) {
      busy.add(queue);
    }
    queue.slots.add(slot);
    queue.bytes += charge(slot);
  }

  /** The peers that have been sent anything. */
  int[] peers() {
    return IntStream.range(0, queues.length).filter(peer -> queues[peer] != null).toArray();
  }

  boolean isEmpty() {
    return busy.isEmpty();
  }

  /** Takes back the slots of frames that have left. */
  void reap() {
    for (int left = busy.size(); left > 0; left--) {
      PeerQueue queue = busy.remove();
      for (FrameBuffer slot;
          (slot = queue.slots.peek()) != null && mpi.test(slot.request(), status); ) {
        queue.bytes -= charge(slot);
        free(queue.slots.remove());
      }
      if (!queue.slots.isEmpty()) {
        busy.add(queue);
      }
    }
  }

  private void free(FrameBuffer slot) {
    spares.get(sizeClass(slot.capacity())).push(slot);
  }

  private static int charge(FrameBuffer slot) {
    return Math.max(MIN_CHARGE_BYTES, slot.capacity());
  }

  private static int sizeClass(int bytes) {
    return Integer.SIZE - Integer.numberOfLeadingZeros(Math.max(bytes - HEADER_BYTES, 1) - 1);
  }
}
