package io.dogear.messaging.engine;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.base.record.Records;
import io.dogear.base.record.Stateful;
import io.dogear.messaging.MessageContext;
import io.dogear.messaging.PlacementHistory;
import io.dogear.messaging.transport.Transport;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One rank's messaging. No method blocks, and only one thread calls at a time.
 *
 * <p>The engine's state is what {@link #save} writes, plus the traffic that {@link #listInFlight}
 * lists. A new engine that has loaded the record and replayed the traffic carries on from there,
 * over any transport.
 */
public final class Engine {
  public static final int ANY_SOURCE = Integer.MIN_VALUE;

  public static final int ANY_TAG = Integer.MIN_VALUE;

  private final Transport transport;
  private final Channels channels;
  private final Matcher matcher;
  private final FrameReader reader;
  private final Shortcut shortcut;
  private final InPlaceReceives inPlace;
  private final List<CompositeOperation> tasks = new ArrayList<>();
  private final PlacementHistory placements = new PlacementHistory();
  private @Nullable FinalizingRanks finalizing;

  /** An engine with the limits that suit this JVM's heap. */
  public Engine(Transport transport) {
    this(transport, EagerLimits.of(transport.size(), Runtime.getRuntime().maxMemory()));
  }

  public Engine(Transport transport, EagerLimits limits) {
    this.transport = transport;
    this.channels = new Channels(transport, limits);
    this.matcher = new Matcher(channels);
    this.reader = new FrameReader(transport.rank(), channels, matcher);
    this.shortcut = new Shortcut(transport, channels, matcher, reader);
    this.inPlace = new InPlaceReceives(channels, matcher, reader);
    transport.receivePayloadsInto(inPlace);
  }

  /** Whether all ranks of the job run on this rank's host. */
  public boolean isOnOneHost() {
    return transport.localRanks() == transport.size();
  }

  /** This rank's number in the world. */
  public int rank() {
    return transport.rank();
  }

  /** The number of ranks in the world. */
  public int size() {
    return transport.size();
  }

  /** The fast path for small messages, which needs no {@link Send} or {@link Receive}. */
  public Shortcut shortcut() {
    return shortcut;
  }

  /**
   * The placements that collectives are planned for. It says one host until the engine's owner sets
   * it. The owner also saves it, since a declared job needs it without the engine's record.
   */
  public PlacementHistory placements() {
    return placements;
  }

  /** What this rank knows of the ranks that are in {@code Finalize}. */
  public FinalizingRanks finalizing() {
    if (finalizing == null) {
      finalizing = new FinalizingRanks(this, channels, matcher, reader);
    }
    return finalizing;
  }

  /** The owner of this rank's one-sided windows, or null if the rank has never had a window. */
  public @Nullable WindowHandler windowHandler() {
    return reader.windowHandler;
  }

  /** Sets where the frames of windows go. */
  public void onWindowFrames(WindowHandler handler) {
    reader.windowHandler = handler;
  }

  /** A writer of the frames of windows to a world rank. */
  public WindowChannel windowChannel(int peer) {
    return new WindowChannel(channels.sendChannel(peer), matcher);
  }

  public int taskCount() {
    return tasks.size();
  }

  /** Starts a send. If its objects can't be serialised, this throws and nothing is sent. */
  public void start(Send send) {
    send.prepare();
    SendChannel channel = channels.sendChannel(send.peer);
    if (channel.lacksCredit(send.totalBytes)) {
      // The credit may be waiting in the channel.
      moveFrames();
    }
    channel.send(send);
  }

  public void start(Receive receive) {
    receive.prepare();
    matcher.post(receive);
  }

  /** Starts a receive of a message that was {@linkplain #claim claimed}. */
  public void start(Receive receive, UnexpectedMessage claimed) {
    receive.prepare();
    matcher.receive(receive, claimed);
  }

  public void start(CompositeOperation task) {
    task.begin();
    task.advance(this);
    if (!task.isComplete()) {
      tasks.add(task);
      shortcut.hasTasks = true;
    }
  }

  /** Asks to withdraw a send. It then completes either cancelled or delivered. */
  public void cancel(Send send) {
    if (!send.isComplete()) {
      channels.sendChannel(send.peer).cancel(send);
    }
  }

  /** Withdraws a receive, unless it has matched a message. */
  public void cancel(Receive receive) {
    matcher.cancel(receive);
  }

  /** The message that such a receive would match now, valid until the next call to the engine. */
  public @Nullable UnexpectedMessage probe(MessageContext context, int source, int tag) {
    UnexpectedMessage message = matcher.probe(context.id(), source, tag);
    if (message == null) {
      reader.missed(context.id(), source, tag);
    }
    return message;
  }

  /** Takes the message that such a receive would match now, so that no other receive does. */
  public @Nullable UnexpectedMessage claim(MessageContext context, int source, int tag) {
    UnexpectedMessage message = probe(context, source, tag);
    if (message != null) {
      matcher.claim(message);
    }
    return message;
  }

  /** Forgets a {@linkplain #claim claimed} eager message that has wholly arrived. */
  public void drop(UnexpectedMessage claimed) {
    channels.release(claimed.peer, claimed.totalBytes);
  }

  /** Does what can be done now, which may run the program's code, and returns how much. */
  public int progress() {
    int done = moveFrames() + matcher.decodeObjects();
    shortcut.hasTasks = false;
    int i = 0;
    while (i < tasks.size()) {
      CompositeOperation task = tasks.get(i);
      if (task.advance(this)) {
        done++;
      }
      if (task.isComplete()) {
        // Not by index: the program's code may have called MPI, and so ended earlier tasks.
        tasks.remove(task);
        done++;
      } else {
        i++;
      }
    }
    shortcut.hasTasks = !tasks.isEmpty();
    return done;
  }

  /** Moves frames in and out, runs none of the program's code, and returns how many. */
  public int moveFrames() {
    return channels.flush() + transport.poll(reader) + channels.finishLentSends();
  }

  /** Says whether the next sends may wait briefly for others, as nonblocking sends may. */
  public void allowBatching(boolean allowed) {
    transport.allowBatching(allowed);
  }

  /** Lets no send wait for others any longer. */
  public void endBatch() {
    transport.flush();
  }

  /** Says whether the transport may begin to write straight into the buffers of receives. */
  public void allowReceivesInPlace(boolean allowed) {
    inPlace.allowed = allowed;
  }

  /** Whether the transport is writing into a receive's buffer, so that it must not be saved. */
  public boolean isReceivingInPlace() {
    return inPlace.hasLoans();
  }

  /** How many messages have come before their receives. */
  public long unexpectedSoFar() {
    return matcher.unexpectedSoFar();
  }

  /** Whether every send is complete. */
  public boolean isFlushed() {
    return !channels.hasSends();
  }

  /** Whether every operation is complete. Unexpected messages may still be queued. */
  public boolean isIdle() {
    return isFlushed() && tasks.isEmpty() && !matcher.hasReceives() && !channels.hasReceives();
  }

  /** Whether anything, a marker or a handshake too, waits for the transport. */
  public boolean hasBacklog() {
    return channels.hasBacklog();
  }

  /** Has every message from now on go past an interceptor. */
  public void intercept(MatchInterceptor interceptor) {
    matcher.interceptor = interceptor;
  }

  /** Lets a message that the interceptor has withheld be matched. */
  public void offer(UnexpectedMessage withheld) {
    matcher.offer(withheld);
  }

  /** What the first few receives that have no message yet are waiting for, in words. */
  public List<String> describeReceives() {
    return matcher.postedReceives().stream().map(Engine::describe).distinct().limit(8).toList();
  }

  private static String describe(Receive receive) {
    String source = receive.source == ANY_SOURCE ? "any rank" : "rank " + receive.source;
    String tag = receive.tag == ANY_TAG ? "any tag" : "tag " + receive.tag;
    return !receive.context().isCollective()
        ? "a message from " + source + " with " + tag
        : source + " to do its part of a collective";
  }

  /** The first few point-to-point messages that have arrived and match no receive, in words. */
  public List<String> describeUnexpected() {
    return matcher.unexpectedMessages().stream()
        .filter(message -> !message.context().isCollective())
        .map(message -> new AwaitedPeer(message.context(), message.peer, message.tag, false))
        .map(AwaitedPeer::describe)
        .distinct()
        .limit(3)
        .toList();
  }

  /**
   * Counts the frames of all channels. Any thread may call. The counts only grow, so two equal
   * results show that no frame has moved between them.
   */
  public ChannelCounts channelCounts() {
    ChannelCounts.Tally tally = new ChannelCounts.Tally(rank());
    channels.countFrames(tally);
    reader.countFrames(tally);
    return tally.sum(hasBacklog(), isHolding());
  }

  public void onMarkers(Marker.Handler handler) {
    reader.markerHandler = handler;
  }

  /** Puts a marker on a channel, behind the frames that have been sent and ahead of all others. */
  public void mark(int peer, Marker marker) {
    channels.sendChannel(peer).mark(marker);
  }

  /**
   * Puts a marker on every channel on which this rank has sent anything. Every other channel will
   * begin with the second marker, whenever it is first used, unless a later call replaces that one.
   *
   * @return how many channels have the first marker
   */
  public int markAll(Marker onUsed, Marker onFirstUse) {
    channels.openWith(onFirstUse);
    return channels.markUsed(onUsed);
  }

  /** Asks every peer that this rank has sent anything to say when it has read that. */
  public void requestEchoes() {
    channels.requestEchoes();
  }

  /** Whether a frame that was sent before {@link #requestEchoes} may still be unread. */
  public boolean awaitsEchoes() {
    return channels.awaitsEchoes();
  }

  /**
   * As {@link #tap}, for all peers whose traffic is not held. That includes the peers that have
   * sent nothing yet.
   */
  public void tapAllButHeld(@Nullable Consumer<Traffic> tap) {
    reader.tapAllButHeld(tap);
  }

  /** Copies a peer's traffic to this consumer from now on or, given null, stops doing so. */
  public void tap(int peer, @Nullable Consumer<Traffic> tap) {
    reader.tap(peer, tap);
  }

  /**
   * Buffers a peer's traffic, other than markers, so that it has no effect until {@link
   * #releaseAll}.
   */
  public void hold(int peer) {
    reader.hold(peer);
  }

  /** Delivers the traffic that has been held, and holds no more. */
  public void releaseAll() {
    reader.releaseAll();
  }

  public boolean isHolding() {
    return reader.heldCount > 0;
  }

  /** How much the pending operations, and the probes since the last call, need the held traffic. */
  public HeldTrafficNeed heldTrafficNeed() {
    return reader.heldTrafficNeed();
  }

  /** Lists the unexpected messages, oldest first, and then the {@link Traffic.Moving} ones. */
  public void listInFlight(Consumer<Traffic> list) {
    matcher.listUnexpected(rank(), list);
    channels.listMoving(list);
    if (reader.windowHandler != null) {
      reader.windowHandler.listMoving(list);
    }
  }

  /** Takes listed or tapped traffic as if it had just arrived. */
  public void replay(Traffic traffic) {
    reader.replay(traffic);
    if (traffic instanceof Traffic.Head head) {
      matcher.spillIfOverWindow(head.envelope());
    }
  }

  /**
   * Takes a whole message that was sent in an earlier run, and so has spent no credit in this one.
   */
  public void readmit(Traffic.Head message) {
    channels.withholdCredit(message.envelope().sender(), message.envelope().totalBytes());
    reader.replay(message);
  }

  /** Writes the engine's part of its owner's record. */
  public void save(RecordWriter out) {
    channels.save(out);
    matcher.save(out);
    // The windows are in the list of tasks, so a rank without windows stores nothing for them.
    List<Stateful> owners = new ArrayList<>(tasks);
    if (reader.windowHandler != null) {
      owners.add(reader.windowHandler);
    }
    Records.writeAll(out, owners, "pending collective or window");
  }

  /** Reads what {@link #save} wrote, into an engine that has done nothing yet. */
  public void load(RecordReader in) {
    channels.load(in);
    matcher.load(in);
    for (Stateful owner : Records.readAll(in, Stateful.class)) {
      if (owner instanceof CompositeOperation task) {
        tasks.add(task);
      } else if (owner instanceof WindowHandler windows) {
        reader.windowHandler = windows;
      } else {
        throw in.malformed("expected a task or the windows");
      }
    }
    shortcut.hasTasks = !tasks.isEmpty();
  }

  /** Finishes {@link #load}, once all records have been read. */
  public void loaded() {
    channels.loaded();
    matcher.loaded();
    if (reader.windowHandler != null) {
      reader.windowHandler.resume(this);
    }
  }
}
