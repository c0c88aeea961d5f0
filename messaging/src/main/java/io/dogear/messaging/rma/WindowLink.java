package io.dogear.messaging.rma;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.datatype.buffer.BufferRegion;
import io.dogear.messaging.MpiErrorException;
import io.dogear.messaging.engine.Traffic;
import io.dogear.messaging.engine.WindowChannel;
import io.dogear.messaging.engine.WindowFrame;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * All that passes between this rank and one rank of a window, which may be this rank itself.
 *
 * <p>What this rank issues is numbered from 1, and goes out in that order. The peer handles each
 * frame at once and answers in order, so one answer <em>confirms</em> all that came before. This
 * rank's own answers go ahead of all that it issues, and never wait for the peer's answers.
 */
final class WindowLink implements WindowChannel.Source {
  /** This rank's lock on the peer's window. Checkpoints store the codes. */
  enum Lock {
    NONE(0),
    REQUESTED(1),
    DENIED(2),
    HELD(3),
    /** The program has vouched that no lock conflicts, so the peer was not asked. */
    UNCHECKED(4);

    private final int code;

    Lock(int code) {
      this.code = code;
    }

    void save(RecordWriter out) {
      out.writeInt(code);
    }

    static Lock load(RecordReader in) {
      int code = in.readInt();
      return Arrays.stream(values())
          .filter(lock -> lock.code == code)
          .findAny()
          .orElseThrow(() -> in.malformed("a window's lock is in the unknown state " + code));
    }
  }

  /** How many pieces may be on their way back. That bounds the copies which the peer must keep. */
  private static final int MAX_OWED_PIECES = 16;

  /** With this many unfinished accesses, the call that starts another waits for them. */
  private static final int MAX_UNFINISHED = 256;

  private final Window window;

  /** The peer's rank in the window. */
  final int rank;

  private @Nullable WindowChannel channel;
  private boolean awaitsRoom;
  private final Answers answers = new Answers();

  /** Only the first of these may be partly sent. */
  private final ArrayDeque<Access> unsent = new ArrayDeque<>(1);

  /** The fetches that are wholly sent. */
  private final ArrayDeque<Access> unanswered = new ArrayDeque<>(1);

  /**
   * The newest accesses that have ended here, but that no call of the program has completed yet.
   * They are kept only to be listed, and are not saved.
   */
  private final ArrayDeque<Access> uncompleted = new ArrayDeque<>(1);

  /** The first failure of an access that no call has reported yet. */
  private @Nullable MpiErrorException deferred;

  private final WriteCredit credit;
  private long owedBytes;

  // Each is the number of the last thing that was issued, was wholly sent, and so on.
  private long issued;
  private long sent;
  private long confirmed;
  private long needsConfirming;
  private long willBeAnswered;
  private long fetch;
  private long lockRequest;

  /** Whether the program has yet to make the call that completes a fetch without a request. */
  boolean hasOpenFetch;

  Lock lock = Lock.NONE;
  boolean exclusive;

  /** Whether the peer is in the group that this rank has passed to {@code start}. */
  boolean started;

  /** Whether the link is in its window's list of the links that a flush may have to wait for. */
  boolean listed;

  /** How many of the peer's POST, COMPLETE, FENCE and FREE frames no call has taken yet. */
  private final int[] notices = new int[Verb.FREE.code() - Verb.POST.code() + 1];

  /** The token of the peer's last QUIET frame. */
  long quietToken;

  WindowLink(Window window, int rank, int ranks) {
    this.credit = new WriteCredit(ranks);
    this.window = window;
    this.rank = rank;
  }

  /** Sends what was waiting when the link was saved. */
  void resume() {
    if (!answers.isEmpty() || !unsent.isEmpty()) {
      awaitRoom();
    }
  }

  /** A channel is opened only to send, as each open channel takes part in every checkpoint. */
  private WindowChannel channel() {
    if (channel == null) {
      channel = window.openChannel(rank);
    }
    return channel;
  }

  /** Starts an access that moves at least one byte. */
  void issue(Access access) {
    access.serial = ++issued;
    needConfirming();
    if (access.verb.fetches()) {
      fetch = issued;
      willBeAnswered = issued;
      hasOpenFetch |= !access.hasRequest();
    }
    if (unsent.isEmpty() && answers.isEmpty() && write(access)) {
      onSent(access);
    } else {
      unsent.add(access);
      pump();
    }
    if (sent < access.serial || access.verb.fetches()) {
      access.goesOn(window.id(), window.worldRank(rank));
    }
  }

  /** Issues a frame without bytes, and returns its number. */
  long signal(Verb verb, long number) {
    issued++;
    // The peer's own call takes a barrier's frames, so the window can't be freed ahead of them.
    if (verb != Verb.FENCE && verb != Verb.FREE && verb != Verb.FLUSH) {
      needConfirming();
    }
    WindowFrame header = verb.header(window.id(), number);
    if (unsent.isEmpty() && answers.isEmpty() && channel().claim(header.type(), 0) != 0) {
      channel().publish(header, 0);
      sent = issued;
    } else {
      Access waiting = new Access(verb, number);
      waiting.serial = issued;
      unsent.add(waiting);
      pump();
    }
    return issued;
  }

  private void needConfirming() {
    needsConfirming = issued;
    if (!listed) {
      window.list(this);
    }
  }

  /** Asks for a lock. The answer confirms the request, as it comes behind all earlier answers. */
  void requestLock(Verb verb) {
    lock = Lock.REQUESTED;
    exclusive = verb == Verb.LOCK_EXCLUSIVE;
    lockRequest = signal(verb, 0);
  }

  /** Sees to it that all that was issued gets confirmed, and returns the number to wait for. */
  long flush() {
    if (needsConfirming > Math.max(willBeAnswered, confirmed)) {
      willBeAnswered = signal(Verb.FLUSH, issued + 1);
    }
    return needsConfirming;
  }

  long issued() {
    return issued;
  }

  /** The number of the last fetch. Once that is confirmed, all result buffers are filled. */
  long lastFetch() {
    return fetch;
  }

  boolean hasSent(long number) {
    return sent >= number;
  }

  boolean hasConfirmed(long number) {
    return confirmed >= number;
  }

  /** Whether no call could have anything to wait for or to report here. */
  boolean isSettled() {
    return confirmed >= needsConfirming
        && !hasOpenFetch
        && uncompleted.isEmpty()
        && deferred == null;
  }

  boolean isCrowded() {
    return unsent.size() + unanswered.size() >= MAX_UNFINISHED;
  }

  private void pump() {
    if (!awaitsRoom && !writeQueues()) {
      awaitRoom();
    }
  }

  private void awaitRoom() {
    if (!awaitsRoom) {
      awaitsRoom = true;
      channel().awaitRoom(this);
    }
  }

  @Override
  public boolean writeFrames() {
    awaitsRoom = !writeQueues();
    return !awaitsRoom;
  }

  /**
   * Says whether nothing waits for room. An access may still wait for answers to earlier pieces.
   */
  private boolean writeQueues() {
    if (!answers.write(channel())) {
      return false;
    }
    for (Access access; (access = unsent.peek()) != null; ) {
      if (!write(access)) {
        return mustAwaitAnswers(access);
      }
      onSent(unsent.remove());
    }
    return true;
  }

  private boolean write(Access access) {
    WindowChannel to = channel();
    do {
      int length = access.nextPiece(to);
      if (mustAwaitAnswers(access) || !access.write(to, window.id(), length)) {
        return false;
      }
      if (access.verb.fetches()) {
        owedBytes += length;
      } else if (access.verb.isWrite()) {
        credit.spend(length);
      }
    } while (!access.isSent());
    return true;
  }

  private boolean mustAwaitAnswers(Access access) {
    return access.verb.fetches()
        ? owedBytes >= (long) MAX_OWED_PIECES * channel().pieceBytes()
        : access.verb.isWrite() && credit.isSpent();
  }

  private void onSent(Access access) {
    sent = access.serial;
    if (access.verb.fetches()) {
      unanswered.add(access);
    } else if (access.verb.isAccess()) {
      end(access);
    }
  }

  private void end(Access access) {
    defer(access.end());
    if (uncompleted.size() == MAX_UNFINISHED) {
      uncompleted.remove();
    }
    uncompleted.add(access);
  }

  private void defer(@Nullable MpiErrorException failure) {
    deferred = deferred == null ? failure : deferred;
  }

  /**
   * Is told that a call has completed the accesses up to a number, and returns the failure for that
   * call to report.
   */
  @Nullable MpiErrorException onCompleted(long number) {
    while (!uncompleted.isEmpty() && uncompleted.element().serial <= number) {
      uncompleted.remove();
    }
    MpiErrorException failure = deferred;
    deferred = null;
    return failure;
  }

  /** Takes the next bytes of the oldest unfinished fetch. */
  void onFetched(@Nullable Object base, long address, int bytes) {
    Access access = oldestFetch();
    owedBytes -= bytes;
    if (access.accept(base, address, bytes)) {
      confirmed = Math.max(confirmed, unanswered.remove().serial);
      end(access);
    }
    if (!unsent.isEmpty()) {
      pump();
    }
  }

  private Access oldestFetch() {
    return unanswered.isEmpty() ? unsent.element() : unanswered.element();
  }

  /** Takes the peer's refusal, which stands for this many bytes of a fetch. */
  void onRefused(MpiErrorException cause, int bytes) {
    if (bytes == 0) {
      defer(cause);
    } else {
      oldestFetch().fail(cause);
      onFetched(null, 0, bytes);
    }
  }

  /** Is told that a piece of the peer's put or accumulate has come. */
  void onWritten(int pieceBytes) {
    long due = credit.onServed(pieceBytes);
    if (due > 0) {
      answer(Verb.CREDIT.header(window.id(), due));
    }
  }

  void onCredit(long bytes) {
    credit.regain(bytes);
    pump();
  }

  void onFlushed(long number) {
    confirmed = Math.max(confirmed, number);
  }

  void onLockAnswer(boolean granted) {
    lock = granted ? Lock.HELD : Lock.DENIED;
    onFlushed(lockRequest);
  }

  void onNotice(Verb verb) {
    notices[verb.code() - Verb.POST.code()]++;
  }

  boolean hasNotice(Verb verb) {
    return notices[verb.code() - Verb.POST.code()] > 0;
  }

  void takeNotice(Verb verb) {
    notices[verb.code() - Verb.POST.code()]--;
  }

  void answer(WindowFrame header) {
    if (!answers.send(channel(), header)) {
      awaitRoom();
    }
  }

  /** Answers a fetch with a piece of this rank's memory. */
  void answer(BufferRegion region, long offset, int length) {
    if (!answers.send(channel(), Verb.FETCHED.header(window.id(), 0), region, offset, length)) {
      awaitRoom();
    }
  }

  void listMoving(int self, Consumer<Traffic> list) {
    int peer = window.worldRank(rank);
    uncompleted.forEach(access -> list.accept(access.asTraffic(window.id(), self, peer, true)));
    for (ArrayDeque<Access> queue : List.of(unanswered, unsent)) {
      for (Access access : queue) {
        if (access.verb.isAccess()) {
          list.accept(access.asTraffic(window.id(), self, peer, false));
        }
      }
    }
  }

  void save(RecordWriter out) {
    for (long number :
        new long[] {
          issued, sent, confirmed, needsConfirming, willBeAnswered, fetch, lockRequest, owedBytes
        }) {
      out.writeLong(number);
    }
    out.writeBoolean(hasOpenFetch);
    lock.save(out);
    out.writeBoolean(exclusive);
    out.writeBoolean(started);
    for (int count : notices) {
      out.writeInt(count);
    }
    MpiErrorException.save(out, deferred);
    credit.save(out);
    answers.save(out);
    for (ArrayDeque<Access> queue : List.of(unanswered, unsent)) {
      out.writeInt(queue.size());
      queue.forEach(access -> access.save(out));
    }
  }

  void load(RecordReader in) {
    issued = in.readLong();
    sent = in.readLong();
    confirmed = in.readLong();
    needsConfirming = in.readLong();
    willBeAnswered = in.readLong();
    fetch = in.readLong();
    lockRequest = in.readLong();
    owedBytes = in.readLong();
    hasOpenFetch = in.readBoolean();
    lock = Lock.load(in);
    exclusive = in.readBoolean();
    started = in.readBoolean();
    Arrays.setAll(notices, _ -> in.readInt());
    deferred = MpiErrorException.load(in);
    credit.load(in);
    answers.load(in, window.id());
    for (ArrayDeque<Access> queue : List.of(unanswered, unsent)) {
      for (int left = in.readCount(); left > 0; left--) {
        queue.add(Access.load(in));
      }
    }
  }
}
