package io.dogear.messaging.transport.foreign;

import io.dogear.base.jdk.Memory;
import io.dogear.base.thread.Agent;
import io.dogear.base.thread.AgentThread;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/**
 * Requests and replies between ranks, through the native MPI but beside the engine. No checkpoint
 * sees or logs this traffic. Any thread may call, and the native transport's monitor guards the
 * MPI.
 *
 * <p>A rank stops calling before it begins to close its transport, and goes on answering until all
 * ranks have begun to close. So every request is answered, and no message is left over.
 */
public final class SideChannel {
  /** Is the message of the exception that a call gets once its rank is leaving the job. */
  public static final String CLOSING = "the rank is leaving the job";

  private static final int REQUEST_TAG = 3;
  private static final int REQUEST_BYTES = 16 << 10;

  /** Each call has a tag of its own for its reply. Every MPI has the tags up to 32,767. */
  private static final int FIRST_REPLY_TAG = 1024;

  private static final int REPLY_TAGS = 30_000;
  private static final int MAX_REPLIES_UNDER_WAY = 4;
  private static final long MIN_PAUSE_NANOS = 20_000;
  private static final long MAX_CALL_PAUSE_NANOS = 2_000_000;
  private static final long MAX_SERVER_PAUSE_NANOS = 50_000_000;

  /** Answers one request. */
  public interface Handler {
    /** Writes the reply to native memory, and returns its length. */
    int answer(byte[] request, long reply);
  }

  private final MpiLibrary mpi;
  private final Object lock;
  private int nextTag;
  private int calls;
  private int replies;
  private boolean closing;
  private boolean closed;

  SideChannel(MpiLibrary mpi, Object lock) {
    this.mpi = mpi;
    this.lock = lock;
  }

  /** Gives every rank each rank's text of up to 255 bytes. All ranks call this together. */
  public List<String> exchange(String own) {
    synchronized (lock) {
      return mpi.exchange(own);
    }
  }

  /**
   * Waits for a peer's reply, which goes to native memory, and returns the reply's length. If the
   * peer has died, this waits until the supervisor ends the rank.
   */
  public int call(int peer, byte[] request, long reply, int capacity) throws IOException {
    int bytes = Integer.BYTES + request.length;
    if (bytes > REQUEST_BYTES) {
      throw new IOException("a request of " + bytes + " bytes is too long");
    }
    long sending = Memory.allocate(2 * Long.BYTES + Abi.STATUS_BYTES + bytes);
    long receiving = sending + Long.BYTES;
    long status = receiving + Long.BYTES;
    long frame = status + Abi.STATUS_BYTES;
    Memory.copy(request, Memory.BYTES, null, frame + Integer.BYTES, request.length);
    synchronized (lock) {
      if (closing) {
        Memory.free(sending);
        throw new IOException(CLOSING);
      }
      calls++;
      nextTag = (nextTag + 1) % REPLY_TAGS;
      Memory.putInt(frame, FIRST_REPLY_TAG + nextTag);
      mpi.startReceive(reply, capacity, peer, FIRST_REPLY_TAG + nextTag, receiving);
      mpi.startSend(frame, bytes, peer, REQUEST_TAG, sending);
    }
    await(sending, status);
    await(receiving, status);
    synchronized (lock) {
      calls--;
      int received = mpi.receivedBytes(status);
      Memory.free(sending);
      return received;
    }
  }

  private void await(long request, long status) {
    for (long start = System.nanoTime(); ; ) {
      synchronized (lock) {
        if (mpi.test(request, status)) {
          return;
        }
      }
      LockSupport.parkNanos(pauseSince(start, MAX_CALL_PAUSE_NANOS));
    }
  }

  private static long pauseSince(long startNanos, long maxNanos) {
    return Math.clamp((System.nanoTime() - startNanos) / 16, MIN_PAUSE_NANOS, maxNanos);
  }

  /**
   * Starts to answer requests, with replies of up to this size.
   *
   * @return has the server look for requests often for a while, since some are about to come
   */
  public Runnable serve(Handler handler, int replyBytes, AgentThread thread) {
    Server server = new Server(handler, replyBytes);
    thread.start(server);
    return () -> {
      server.activeAtNanos = System.nanoTime();
      thread.wake();
    };
  }

  /** Refuses new calls, and says whether all earlier calls have their replies. */
  boolean stopCalling() {
    synchronized (lock) {
      closing = true;
      return calls == 0;
    }
  }

  /**
   * Once no rank calls any more, takes a step towards the end, and says whether that is reached.
   */
  boolean finish() {
    synchronized (lock) {
      closed = replies == 0;
      return closed;
    }
  }

  private final class Server implements Agent {
    private final Handler handler;
    private final FrameBuffer in = FrameBuffer.allocate(REQUEST_BYTES);
    private final long status = FrameBuffer.allocate(Abi.STATUS_BYTES).frame();
    private final long sendStatus = FrameBuffer.allocate(Abi.STATUS_BYTES).frame();
    private final FrameBuffer[] out = new FrameBuffer[MAX_REPLIES_UNDER_WAY];
    private final boolean[] isSending = new boolean[MAX_REPLIES_UNDER_WAY];

    /** The peer whose request has been received and not answered, or -1. */
    private int caller = -1;

    private volatile long activeAtNanos = System.nanoTime();

    Server(Handler handler, int replyBytes) {
      this.handler = handler;
      Arrays.setAll(out, _ -> FrameBuffer.allocate(replyBytes));
    }

    /** If the heap is full, the next step takes up the same request again. */
    @Override
    public long doWork() {
      int free = -1;
      int bytes;
      synchronized (lock) {
        if (closed) {
          return DONE;
        }
        for (int slot = 0; slot < out.length; slot++) {
          if (isSending[slot] && mpi.test(out[slot].request(), sendStatus)) {
            isSending[slot] = false;
            replies--;
          }
          free = free < 0 && !isSending[slot] ? slot : free;
        }
        if (free >= 0 && caller < 0 && mpi.probe(REQUEST_TAG, status)) {
          caller = mpi.abi.source(status);
          mpi.startReceive(in.frame(), REQUEST_BYTES, caller, REQUEST_TAG, in.request());
          await(in.request(), status);
        }
        if (caller < 0) {
          return pauseSince(
              activeAtNanos, replies > 0 ? MAX_CALL_PAUSE_NANOS : MAX_SERVER_PAUSE_NANOS);
        }
        bytes = mpi.receivedBytes(status);
      }
      byte[] request = new byte[bytes - Integer.BYTES];
      Memory.copy(null, in.frame() + Integer.BYTES, request, Memory.BYTES, request.length);
      int length = handler.answer(request, out[free].frame());
      synchronized (lock) {
        mpi.startSend(
            out[free].frame(), length, caller, Memory.getInt(in.frame()), out[free].request());
        isSending[free] = true;
        replies++;
        caller = -1;
      }
      activeAtNanos = System.nanoTime();
      return 0;
    }
  }
}
