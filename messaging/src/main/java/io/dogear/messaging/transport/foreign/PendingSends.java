package io.dogear.messaging.transport.foreign;

import io.dogear.base.jdk.Memory;
import io.dogear.datatype.buffer.BufferLoan;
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
 * <p>Only a claim allocates, so a full heap never interrupts the publishing of a frame.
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

  /**
   * A batch leaves at this size, so that the receiver works on it while the next is filled. The
   * smallest slot holds this and one more record.
   */
  private static final int BATCH_BYTES = 1024;

  private static final class Slot {
    final FrameBuffer buffer;
    final int sizeClass;
    int chargeBytes;

    /** The next in a peer's queue, or among the spares. */
    @Nullable Slot next;

    /** What the slot's request sends, if that is not the slot's own memory. */
    @Nullable BufferLoan loan;

    Slot(FrameBuffer buffer, int sizeClass) {
      this.buffer = buffer;
      this.sizeClass = sizeClass;
    }
  }

  private static final class PeerQueue {
    @Nullable Slot first;
    @Nullable Slot last;
    @Nullable PeerQueue nextBusy;
    int bytes;
  }

  private final MpiLibrary mpi;
  private final HugePagePool memory;
  private final long status = FrameBuffer.allocate(Abi.STATUS_BYTES).frame();
  private final @Nullable PeerQueue[] queues;
  private final @Nullable Slot[] spares = new Slot[sizeClass(NativeTransport.FRAME_BYTES) + 1];

  /** The first of the queues that are not empty. */
  private @Nullable PeerQueue busy;

  // The slots for the next frame and the next batch. Only the engine's thread uses them.
  private @Nullable Slot claimed;
  private @Nullable Slot nextBatch;

  private @Nullable Slot batch;
  private int batchPeer;
  private int loans;
  private long lastBatched;

  PendingSends(MpiLibrary mpi, HugePagePool memory) {
    this.memory = memory;
    this.mpi = mpi;
    this.queues = new PeerQueue[mpi.size()];
  }

  /**
   * As {@link #claim}, if the last slot can be used again, and otherwise 0. This needs no monitor.
   * A stale view of a queue can only miss what the pump has just done, which is at most one batch.
   */
  long claimAgain(int peer, int bytes) {
    Slot slot = claimed;
    return slot != null
            && nextBatch != null
            && slot.sizeClass == sizeClass(bytes)
            && hasRoom(peer, slot.sizeClass)
        ? slot.buffer.frame() + PacketFormat.HEADER_BYTES
        : 0;
  }

  private boolean hasRoom(int peer, int sizeClass) {
    PeerQueue queue = queues[peer];
    return queue != null && queue.bytes + capacity(sizeClass) <= PEER_BYTES;
  }

  long claim(int peer, int bytes) {
    if (queues[peer] == null) {
      queues[peer] = new PeerQueue();
    }
    if (nextBatch == null) {
      nextBatch = take(MIN_CLASS);
    }
    if (claimed != null) {
      free(claimed);
      claimed = null;
    }
    int sizeClass = sizeClass(bytes);
    if (!hasRoom(peer, sizeClass)) {
      boolean _ = reap();
    }
    if (hasRoom(peer, sizeClass)) {
      claimed = take(sizeClass);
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
      claimed = takeSpare(slot.sizeClass);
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
    loans++;
    // A loan takes none of our memory, but a marker has to wait behind it.
    enqueue(peer, slot, Math.max(NativeTransport.MIN_LOAN_BYTES, loan.bytes() / 4));
  }

  /** Returns the batch's new size. */
  private int addToBatch(int peer, long record) {
    if (batchPeer != peer) {
      flush();
    }
    if (batch == null) {
      batch = Objects.requireNonNull(nextBatch);
      nextBatch = takeSpare(MIN_CLASS);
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
    slot.next = null;
    if (queue.first == null) {
      queue.first = slot;
      markBusy(queue);
    } else {
      Objects.requireNonNull(queue.last).next = slot;
    }
    queue.last = slot;
    slot.chargeBytes = chargeBytes;
    queue.bytes += chargeBytes;
  }

  private void markBusy(PeerQueue queue) {
    queue.nextBusy = busy;
    busy = queue;
  }

  /** The peers that have been sent anything. */
  int[] peers() {
    return IntStream.range(0, queues.length).filter(peer -> queues[peer] != null).toArray();
  }

  boolean isEmpty() {
    return batch == null && busy == null;
  }

  boolean hasLoans() {
    return loans > 0;
  }

  /** Takes back the slots of what has left, and says whether that has ended a loan. */
  boolean reap() {
    int loansBefore = loans;
    PeerQueue queue = busy;
    busy = null;
    while (queue != null) {
      for (Slot slot; (slot = queue.first) != null && mpi.test(slot.buffer.request(), status); ) {
        queue.bytes -= slot.chargeBytes;
        if (slot.loan != null) {
          slot.loan.end();
          slot.loan = null;
          loans--;
        }
        queue.first = slot.next;
        free(slot);
      }
      PeerQueue following = queue.nextBusy;
      if (queue.first != null) {
        markBusy(queue);
      }
      queue = following;
    }
    return loans < loansBefore;
  }

  private Slot take(int sizeClass) {
    Slot spare = takeSpare(sizeClass);
    return spare != null ? spare : new Slot(memory.allocate(capacity(sizeClass)), sizeClass);
  }

  private @Nullable Slot takeSpare(int sizeClass) {
    Slot spare = spares[sizeClass];
    if (spare != null) {
      spares[sizeClass] = spare.next;
    }
    return spare;
  }

  private void free(Slot slot) {
    slot.next = spares[slot.sizeClass];
    spares[slot.sizeClass] = slot;
  }

  private static int capacity(int sizeClass) {
    return (1 << sizeClass) + HEADER_BYTES;
  }

  private static int sizeClass(int frameBytes) {
    int beyondHeaders = PacketFormat.HEADER_BYTES + frameBytes - HEADER_BYTES;
    return Integer.SIZE - Integer.numberOfLeadingZeros(Math.max(beyondHeaders, 1 << MIN_CLASS) - 1);
  }
}
