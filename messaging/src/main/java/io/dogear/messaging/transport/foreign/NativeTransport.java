package io.dogear.messaging.transport.foreign;

import io.dogear.base.thread.ServiceThreads;
import io.dogear.datatype.buffer.BufferLoan;
import io.dogear.messaging.transport.Transport;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Frames as messages of a native MPI. A frame usually travels alone in a {@linkplain PacketFormat
 * packet}, but a burst of small frames shares packets. A lent payload is a message of its own.
 *
 * <p>A native MPI moves data only inside its calls, but a published frame must arrive even if this
 * rank now computes for an hour. So a thread of this class tests the unfinished sends when nobody
 * else does, and keeps up the {@link Heartbeats}. The monitor keeps that pump thread and the
 * engine's thread apart.
 */
final class NativeTransport implements Transport {
  static final int FRAME_BYTES = (256 << 10) + 64;
  static final int TAG = 1;
  static final int PAYLOAD_TAG = 4;

  /** Below this, a copy costs less than the second message that a loan needs. */
  static final int MIN_LOAN_BYTES = 64 << 10;

  /** This bounds how long a cut waits for a payload, and the memory for one that has no place. */
  static final int MAX_LOAN_BYTES = 1 << 20;

  /** The first sends of a burst leave at once, so that an exchange of halos overlaps computing. */
  private static final int UNBATCHED_FRAMES = 2;

  private static final int MAX_FRAMES = 64;
  private static final long PUMP_NANOS = 1_000_000;
  private static final long BEAT_NANOS = 250_000_000;

  private final MpiLibrary mpi;
  private final PendingSends sends;
  private final Heartbeats heartbeats;
  private final PendingReceives receives;
  private final PayloadReceive payload;
  private final Thread pump;
  final SideChannel side;
  private final ClosingHandshake closing = new ClosingHandshake(this);
  private volatile boolean polledSincePump;
  private boolean pumping;

  // These belong to the engine's thread.
  private @Nullable PayloadTarget target;
  private boolean batching;
  private int burstPeer = -1;
  private long burstFrames;

  /** The next record of the current packet, or 0. It stays if its handler throws. */
  private long record;

  private volatile boolean closed;

  NativeTransport(MpiLibrary mpi, Heartbeats heartbeats, ServiceThreads threads) {
    this.heartbeats = heartbeats;
    this.mpi = mpi;
    HugePagePool memory = new HugePagePool(mpi);
    this.sends = new PendingSends(mpi, memory);
    this.receives = new PendingReceives(mpi, memory);
    this.payload = new PayloadReceive(mpi);
    this.side = new SideChannel(mpi, this);
    this.pump = threads.newThread("pump", this::pump);
    pump.start();
  }

  @Override
  public int rank() {
    return mpi.rank();
  }

  @Override
  public int size() {
    return mpi.size();
  }

  @Override
  public int maxFrameBytes(int peer) {
    return FRAME_BYTES;
  }

  @Override
  public long claim(int peer, int bytes) {
    long frame = sends.claimAgain(peer, bytes);
    return frame != 0 ? frame : claimSlot(peer, bytes);
  }

  private synchronized long claimSlot(int peer, int bytes) {
    return sends.claim(peer, bytes);
  }

  @Override
  public synchronized void publish(int peer, int bytes) {
    burstFrames = batching && peer == burstPeer ? burstFrames + 1 : 0;
    burstPeer = peer;
    sends.publish(peer, bytes, burstFrames >= UNBATCHED_FRAMES);
    if (!sends.isEmpty()) {
      startPumping();
    }
  }

  @Override
  public synchronized void publishAhead(int peer, int bytes) {
    sends.publish(peer, bytes, true);
    startPumping();
  }

  @Override
  public void allowBatching(boolean allowed) {
    batching = allowed;
  }

  @Override
  public void flush() {
    batching = false;
    burstPeer = -1;
    if (sends.hasBatch()) {
      synchronized (this) {
        sends.flush();
      }
    }
  }

  @Override
  public int loanBytes(int peer, long messageBytes) {
    return messageBytes < MIN_LOAN_BYTES ? 0 : MAX_LOAN_BYTES;
  }

  @Override
  public synchronized void publishWithLoan(int peer, int bytes, BufferLoan loan) {
    sends.publish(peer, bytes, loan);
    startPumping();
  }

  @Override
  public void receivePayloadsInto(PayloadTarget target) {
    this.target = target;
  }

  private void startPumping() {
    if (!pumping) {
      pumping = true;
      LockSupport.unpark(pump);
    }
  }

  @Override
  public int poll(FrameHandler handler) {
    flush();
    int frames = 0;
    for (boolean more = true; more && frames < MAX_FRAMES; frames++) {
      if (record == 0 && fetchPacket()) {
        // The program gets its turn first. It may be about to post the receive for an answer.
        return frames + 1;
      } else if (record == 0 || (PacketFormat.has(record, PacketFormat.LENT) && !fetchPayload())) {
        break;
      }
      // A handler may decode objects for a long time, in which the beats must go on.
      more = deliver(handler);
      record = PacketFormat.has(record, PacketFormat.LAST) ? 0 : PacketFormat.end(record);
    }
    return frames;
  }

  private boolean deliver(FrameHandler handler) {
    int peer = PacketFormat.sender(record);
    int bytes = PacketFormat.frameBytes(record);
    if (PacketFormat.has(record, PacketFormat.LENT)) {
      return payload.deliver(handler, target);
    } else if (ClosingHandshake.owns(bytes)) {
      closing.onFrame(peer, bytes);
      return true;
    }
    return handler.onFrame(peer, null, record + PacketFormat.HEADER_BYTES, bytes);
  }

  /** Looks for the next packet, and says whether a loan has ended meanwhile. */
  private synchronized boolean fetchPacket() {
    notePoll();
    record = receives.next();
    // Only a loan is worth keeping a packet waiting for.
    return (record == 0 || sends.hasLoans()) && sends.reap();
  }

  /** Says whether the payload of the current record has arrived. */
  private synchronized boolean fetchPayload() {
    notePoll();
    payload.start(record, target);
    boolean _ = sends.reap();
    boolean arrived = payload.test();
    if (!arrived) {
      startPumping();
    }
    return arrived;
  }

  private void notePoll() {
    if (!polledSincePump) {
      polledSincePump = true;
    }
  }

  private void pump() {
    long beatenAt = System.nanoTime();
    for (boolean again = false; ; LockSupport.parkNanos(again ? PUMP_NANOS : BEAT_NANOS)) {
      boolean beatIsDue = System.nanoTime() - beatenAt >= BEAT_NANOS;
      boolean polled = polledSincePump;
      polledSincePump = false;
      if (polled && again && !beatIsDue) {
        // Contending for the monitor would put a rank that is busy with messages to sleep.
        continue;
      }
      synchronized (this) {
        if (closed) {
          return;
        }
        if (!polled) {
          sends.flush();
          boolean _ = sends.reap();
          pumping = !payload.test() || !sends.isEmpty();
        }
        if (beatIsDue) {
          beatenAt = System.nanoTime();
          heartbeats.exchange();
          receives.makeProgress();
        }
        again = pumping;
      }
    }
  }

  /** Whether this rank still expects heartbeats. */
  boolean isOpen() {
    return !closed;
  }

  /** Drops what comes until the {@link ClosingHandshake} is over, and leaves the job. */
  @Override
  public void close() {
    if (closed) {
      return;
    }
    target = null;
    dropArrivalsUntil(side::stopCalling);
    synchronized (this) {
      closing.begin(sends.peers());
    }
    // Another rank may spend minutes on its last checkpoint, so the beats go on until here.
    dropArrivalsUntil(() -> closing.advance() && sends.isEmpty());
    closed = true;
    dropArrivalsUntil(side::finish);
    dropArrivalsUntil(heartbeats::finish);
    receives.close();
    mpi.finish();
  }

  private void dropArrivalsUntil(BooleanSupplier done) {
    while (true) {
      int dropped = poll((_, _, _, _) -> true);
      synchronized (this) {
        if (done.getAsBoolean()) {
          return;
        }
      }
      LockSupport.parkNanos(dropped == 0 ? PUMP_NANOS / 10 : 0);
    }
  }
}
