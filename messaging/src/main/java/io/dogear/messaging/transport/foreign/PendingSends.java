package io.dogear.messaging.transport.foreign;

import io.dogear.base.jdk.Memory;
import io.dogear.datatype.buffer.BufferLoan;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The packets and loans that the native MPI has been given and has not finished with, and one
 * packet that is still being filled with small frames.
 *
 * <p>Each peer has its own bound, so one that is not receiving holds up no other. Slots are shared,
 * so memory follows what is on its way and not the number of peers.
 *
 * <p>The caller holds the transport's monitor, except where a method says otherwise.
 */
final class PendingSends {
  /** A slot holds a power of two, and this much more for the headers of a record and a frame. */
  private static final int HEADER_BYTES = 64 + PacketFormat.HEADER_BYTES;

  /** The smallest slot has 2 KiB. With the bound for a peer, that bounds the library's requests. */
  private static final int MIN_CLASS = 11;

  private static final int PEER_BYTES =
      4 * (PacketFormat.HEADER_BYTES + NativeTransport.FRAME_BYTES);

  /** A longer frame costs more to copy into a batch than to send. */
  private static final int MAX_BATCHED_BYTES = 256;

  /** A batch leaves at this size, so that the receiver works on it while the next is filled. */
  private static final int BATCH_BYTES = 512;

  private static final class Slot {
    final FrameBuffer buffer;
    final int sizeClass;
    int chargeBytes;

    /** What the slot's request sends, if that is not the slot's own memory. */
    @Nullable BufferLoan loan;

    Slot(FrameBuffer buffer, int sizeClass) {
      this.buffer = buffer;
      this.sizeClass = sizeClass;
    }
  }

  private static final class PeerQueue {
    final ArrayDeque<Slot> slots = new ArrayDeque<>(1);
    int bytes;
  }

  private final MpiLibrary mpi;
  private final HugePagePool memory;
  private final long status = FrameBuffer.allocate(Abi.STATUS_BYTES).frame();
  private final @Nullable PeerQueue[] queues;
  private final ArrayDeque<PeerQueue> busy = new ArrayDeque<>();
  private final List<ArrayDeque<Slot>> spares = new ArrayList<>();

  /** The slot for the next frame. Only the engine's thread uses it. */
  private @Nullable Slot claimed;

  private @Nullable Slot batch;
  private int batchPeer;
  private long lastBatched;

  PendingSends(MpiLibrary mpi, HugePagePool memory) {
    this.memory = memory;
    this.mpi = mpi;
    this.queues = new PeerQueue[mpi.size()];
    while (spares.size() <= sizeClass(NativeTransport.FRAME_BYTES)) {
      spares.add(new ArrayDeque<>());
    }
  }

  /**
   * As {@link #claim}, if the last slot can be used again, and otherwise 0. This needs no monitor.
   * A stale view of a queue can only miss what the pump has just done, which is at most one batch.
   */
  long claimAgain(int peer, int bytes) {
    Slot slot = claimed;
    PeerQueue queue = queues[peer];
    return slot != null
            && slot.sizeClass == sizeClass(bytes)
            && queue != null
            && queue.bytes + capacity(slot.sizeClass) <= PEER_BYTES
        ? slot.buffer.frame() + PacketFormat.HEADER_BYTES
        : 0;
  }

  long claim(int peer, int bytes) {
    if (queues[peer] == null) {
      queues[peer] = new PeerQueue();
    }
    if (claimed != null) {
      free(claimed);
      claimed = null;
    }
    if (Objects.requireNonNull(queues[peer]).bytes + capacity(sizeClass(bytes)) <= PEER_BYTES) {
      claimed = take(sizeClass(bytes));
    }
    return claimAgain(peer, bytes);
  }

  /** Sends the claimed frame or, if it may wait and is small, adds it to the batch. */
  void publish(int peer, int bytes, boolean mayWait) {
    Slot slot = Objects.requireNonNull(claimed);
    long record = slot.buffer.frame();
    PacketFormat.putHeader(record, bytes, mpi.rank());
    if (mayWait || batch != null) {
      if (bytes <= MAX_BATCHED_BYTES) {
        if (addToBatch(peer, record) >= BATCH_BYTES || !mayWait) {
          flush();
        }
        return;
      }
      flush();
    }
    PacketFormat.set(record, PacketFormat.LAST);
    if (!send(peer, slot, PacketFormat.HEADER_BYTES + bytes)) {
      claimed = null;
    }
  }

  /** Sends the claimed frame, which is small, and then a loan as the rest of that frame. */
  void publish(int peer, int bytes, BufferLoan loan) {
    Slot slot = Objects.requireNonNull(claimed);
    long record = slot.buffer.frame();
    PacketFormat.putHeader(record, bytes, mpi.rank());
    int batchBytes = addToBatch(peer, record);
    PacketFormat.set(lastBatched, PacketFormat.LENT);
    Memory.putInt(PacketFormat.end(lastBatched), loan.bytes());
    sendBatch(batchBytes + Integer.BYTES);
    claimed = null;
    mpi.startSend(
        loan.address(), loan.bytes(), peer, NativeTransport.PAYLOAD_TAG, slot.buffer.request());
    slot.loan = loan;
    // A loan takes none of our memory, but a marker has to wait behind it.
    enqueue(peer, slot, Math.max(NativeTransport.MIN_LOAN_BYTES, loan.bytes() / 4));
  }

  /** Returns the batch's new size. */
  private int addToBatch(int peer, long record) {
    if (batchPeer != peer) {
      flush();
    }
    if (batch == null) {
      batch = take(MIN_CLASS);
      batchPeer = peer;
      lastBatched = batch.buffer.frame();
    } else {
      lastBatched = PacketFormat.end(lastBatched);
    }
    int bytes = (int) (PacketFormat.end(record) - record);
    for (int at = 0; at < bytes; at += Long.BYTES) {
      Memory.putLong(lastBatched + at, Memory.getLong(record + at));
    }
    return (int) (lastBatched - batch.buffer.frame()) + bytes;
  }

  /** Whether there may be a batch. The engine's thread needs no monitor to ask. */
  boolean hasBatch() {
    return batch != null;
  }

  /** Sends the batch, if there is one. */
  void flush() {
    if (batch != null) {
      sendBatch((int) (PacketFormat.end(lastBatched) - batch.buffer.frame()));
    }
  }

  private void sendBatch(int bytes) {
    Slot slot = Objects.requireNonNull(batch);
    batch = null;
    PacketFormat.set(lastBatched, PacketFormat.LAST);
    if (send(batchPeer, slot, bytes)) {
      free(slot);
    }
  }

  /** Sends a packet, and says whether the library is done with it already. */
  private boolean send(int peer, Slot slot, int bytes) {
    mpi.startSend(slot.buffer.frame(), bytes, peer, NativeTransport.TAG, slot.buffer.request());
    if (mpi.test(slot.buffer.request(), status)) {
      return true;
    }
    enqueue(peer, slot, capacity(slot.sizeClass));
    return false;
  }

  private void enqueue(int peer, Slot slot, int chargeBytes) {
    PeerQueue queue = Objects.requireNonNull(queues[peer]);
    if (queue.slots.isEmpty()) {
      busy.add(queue);
    }
    queue.slots.add(slot);
    slot.chargeBytes = chargeBytes;
    queue.bytes += chargeBytes;
  }

  /** The peers that have been sent anything. */
  int[] peers() {
    return IntStream.range(0, queues.length).filter(peer -> queues[peer] != null).toArray();
  }

  boolean isEmpty() {
    return batch == null && busy.isEmpty();
  }

  /** Takes back the slots of what has left, and says whether that has ended a loan. */
  boolean reap() {
    boolean endedLoan = false;
    for (int left = busy.size(); left > 0; left--) {
      PeerQueue queue = busy.remove();
      for (Slot slot;
          (slot = queue.slots.peek()) != null && mpi.test(slot.buffer.request(), status); ) {
        queue.bytes -= slot.chargeBytes;
        if (slot.loan != null) {
          slot.loan.end();
          slot.loan = null;
          endedLoan = true;
        }
        free(queue.slots.remove());
      }
      if (!queue.slots.isEmpty()) {
        busy.add(queue);
      }
    }
    return endedLoan;
  }

  private Slot take(int sizeClass) {
    Slot spare = spares.get(sizeClass).poll();
    return spare != null ? spare : new Slot(memory.allocate(capacity(sizeClass)), sizeClass);
  }

  private void free(Slot slot) {
    spares.get(slot.sizeClass).push(slot);
  }

  private static int capacity(int sizeClass) {
    return (1 << sizeClass) + HEADER_BYTES;
  }

  private static int sizeClass(int frameBytes) {
    int beyondHeaders = PacketFormat.HEADER_BYTES + frameBytes - HEADER_BYTES;
    return Integer.SIZE - Integer.numberOfLeadingZeros(Math.max(beyondHeaders, 1 << MIN_CLASS) - 1);
  }
}
