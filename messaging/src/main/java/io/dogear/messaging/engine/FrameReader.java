package io.dogear.messaging.engine;

import io.dogear.base.jdk.Memory;
import io.dogear.datatype.TypeMap;
import io.dogear.messaging.transport.Transport;
import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Decodes arriving frames for the {@link Matcher}. A channel can be diverted in two ways: a tap
 * copies its traffic on the way to the matcher, and a hold buffers its traffic until the channel is
 * released.
 *
 * <p>No frame takes effect twice. A transport offers a frame again if the handler throws. That is
 * right if the heap had no room for the frame, since nothing has changed then. After any other
 * exception the channel's state is unknown, so every later try fails too.
 */
final class FrameReader implements Transport.FrameHandler {
  /** What is known of one peer's frames. None of it outlives the transport. */
  private static final class Source {
    final int peer;
    long framesRead;
    @Nullable TypeMap @Nullable [] types;
    byte[] descriptor = {};
    int descriptorRead;
    @Nullable Consumer<Traffic> tap;
    @Nullable ArrayDeque<Traffic> held;
    FinalizingRanks.@Nullable Notice notice;

    /** The tap that has copied the current frame, and must not copy it again at a second try. */
    @Nullable Consumer<Traffic> copiedBy;

    /** What was thrown when a frame had taken part of its effect. The channel ends there. */
    @Nullable Throwable failure;

    private boolean diverted;

    Source(int peer) {
      this.peer = peer;
    }

    boolean isDiverted() {
      return diverted;
    }

    void update() {
      diverted = tap != null || held != null || failure != null;
    }
  }

  private record Probe(long contextId, int source, int tag) {}

  private final int rank;
  private final Channels channels;
  private final Matcher matcher;
  private final PeerTable<Source> sources = new PeerTable<>();

  /** The tap for the peers that have sent nothing yet. */
  private @Nullable Consumer<Traffic> tapOfStrangers;

  /** The probes that have found nothing while traffic was held. */
  private final Set<Probe> missed = new HashSet<>();

  /** The envelope of the current frame. */
  private final UnexpectedMessage head = new UnexpectedMessage();

  Marker.@Nullable Handler markerHandler;
  @Nullable WindowHandler windowHandler;
  int heldCount;

  FrameReader(int rank, Channels channels, Matcher matcher) {
    this.channels = channels;
    this.rank = rank;
    this.matcher = matcher;
  }

  private Source sourceOf(int peer) {
    Source source = sources.get(peer);
    return source != null ? source : addSource(peer);
  }

  private Source addSource(int peer) {
    Source source = new Source(peer);
    source.tap = tapOfStrangers;
    source.update();
    sources.add(peer, source);
    return source;
  }

  @Override
  public boolean onFrame(int peer, @Nullable Object base, long frame, int bytes) {
    Source source = sourceOf(peer);
    source.framesRead++;
    try {
      return decode(source, peer, base, frame, bytes);
    } catch (RuntimeException | Error e) {
      source.framesRead--;
      noteFailure(source, e);
      throw e;
    }
  }

  @SuppressWarnings("ReferenceEquality") // The very error that was noted.
  private void noteFailure(Source source, Throwable thrown) {
    if (thrown != matcher.retryableError && source.failure == null) {
      source.failure = thrown;
      source.update();
    }
    matcher.retryableError = null;
  }

  private boolean decode(Source source, int peer, @Nullable Object base, long frame, int bytes) {
    int kind = FrameFormat.kind(base, frame);
    if (!source.isDiverted()) {
      long payload = frame + FrameFormat.PAYLOAD_AT;
      if (kind == FrameFormat.WHOLE) {
        head.peer = peer;
        FrameFormat.getWhole(base, frame, bytes, typeOf(source, base, frame), head);
        return matcher.onHead(head, base, payload, bytes - FrameFormat.PAYLOAD_AT);
      } else if (kind == FrameFormat.DATA) {
        return matcher.onData(peer, base, payload, bytes - FrameFormat.PAYLOAD_AT);
      }
    }
    return onOtherFrame(peer, kind, base, frame, bytes);
  }

  /**
   * Counts a frame that the {@link Shortcut} takes, or returns false if its channel is diverted.
   */
  boolean tryCountAsRead(int peer) {
    Source source = sourceOf(peer);
    if (source.isDiverted()) {
      return false;
    }
    source.framesRead++;
    return true;
  }

  boolean isDiverted(int peer) {
    return sourceOf(peer).isDiverted();
  }

  private boolean onOtherFrame(int peer, int kind, @Nullable Object base, long frame, int bytes) {
    Source source = sourceOf(peer);
    if (source.failure != null) {
      throw new IllegalStateException(
          "rank %d can receive no more from rank %d, since it failed in the middle of a message"
              .formatted(rank, peer),
          source.failure);
    }
    boolean diverted = source.isDiverted();
    int word = Memory.getInt(base, frame + FrameFormat.WORD_AT);
    long value = Memory.getLong(base, frame + FrameFormat.VALUE_AT);
    head.peer = peer;
    switch (kind) {
      case FrameFormat.WHOLE -> {
        FrameFormat.getWhole(base, frame, bytes, typeOf(source, base, frame), head);
        divert(source, new Traffic.Head(head.envelope(peer, rank), 0, payload(base, frame, bytes)));
      }
      case FrameFormat.DATA -> divert(source, new Traffic.Data(peer, payload(base, frame, bytes)));
      case FrameFormat.HEAD -> {
        FrameFormat.getHead(base, frame, typeOf(source, base, frame), head);
        if (!diverted) {
          return matcher.onHead(
              head, base, frame + FrameFormat.HEAD_BYTES, bytes - FrameFormat.HEAD_BYTES);
        }
        byte[] sample = copy(base, frame + FrameFormat.HEAD_BYTES, bytes - FrameFormat.HEAD_BYTES);
        divert(source, new Traffic.Head(head.envelope(peer, rank), head.ticket, sample));
      }
      case FrameFormat.BODY -> {
        if (diverted) {
          divert(source, new Traffic.Body(peer, value));
        } else {
          matcher.onBody(peer, value);
        }
      }
      case FrameFormat.SIGNAL -> {
        if (diverted) {
          divert(source, new Traffic.Signal(peer, word, value));
        } else {
          matcher.onSignal(peer, word, value);
        }
      }
      case FrameFormat.WINDOW -> {
        WindowFrame header = FrameFormat.getWindow(base, frame, typeOf(source, base, frame));
        long payload = frame + FrameFormat.WINDOW_BYTES;
        int length = bytes - FrameFormat.WINDOW_BYTES;
        if (diverted) {
          divert(source, new Traffic.OneSided(peer, rank, header, copy(base, payload, length)));
        } else {
          windows().onFrame(peer, header, base, payload, length);
        }
      }
      case FrameFormat.TYPE ->
          onType(source, FrameFormat.slot(base, frame), word, payload(base, frame, bytes));
      case FrameFormat.MARKER -> {
        long detail = Memory.getLong(base, frame + FrameFormat.DETAIL_AT);
        if (word < 0) {
          onOwnMarker(source, word, value, detail);
          return true;
        } else if (markerHandler != null) {
          Marker marker = new Marker(word, value, detail);
          long sentBefore = Memory.getLong(base, frame + FrameFormat.FRAMES_AT);
          markerHandler.onMarker(peer, marker, sentBefore - (source.framesRead - 1));
        }
        // What follows would be held and copied, unless the rank first has its chance to cut.
        return false;
      }
      default -> throw new IllegalStateException("rank " + peer + " sent a frame of kind " + kind);
    }
    return true;
  }

  private void onOwnMarker(Source source, int kind, long number, long detail) {
    switch (kind) {
      case Marker.WINDOW -> channels.sendChannel(source.peer).window(number);
      case Marker.FINALIZING -> source.notice = new FinalizingRanks.Notice(number, detail != 0);
      case Marker.WAITING -> {}
      case Marker.ECHO_REQUEST ->
          channels.sendChannel(source.peer).mark(new Marker(Marker.ECHO, 0, 0));
      case Marker.ECHO -> channels.onEcho();
      default -> throw new IllegalStateException("rank " + source.peer + " sent marker " + kind);
    }
  }

  private byte[] payload(@Nullable Object base, long frame, int bytes) {
    return copy(base, frame + FrameFormat.PAYLOAD_AT, bytes - FrameFormat.PAYLOAD_AT);
  }

  private byte[] copy(@Nullable Object base, long address, int bytes) {
    byte[] copy;
    try {
      copy = new byte[bytes];
    } catch (OutOfMemoryError e) {
      matcher.retryableError = e;
      throw e;
    }
    Memory.copy(base, address, copy, Memory.BYTES, bytes);
    return copy;
  }

  private static TypeMap typeOf(Source source, @Nullable Object base, long frame) {
    int slot = FrameFormat.slot(base, frame);
    return slot < FrameFormat.PREDEFINED_SLOTS
        ? TypeMap.predefined(slot)
        : Objects.requireNonNull(
            Objects.requireNonNull(source.types)[slot - FrameFormat.PREDEFINED_SLOTS]);
  }

  private static void onType(Source source, int slot, int lengthIfFirst, byte[] piece) {
    if (lengthIfFirst > 0) {
      source.descriptor = new byte[lengthIfFirst];
      source.descriptorRead = 0;
    }
    System.arraycopy(piece, 0, source.descriptor, source.descriptorRead, piece.length);
    source.descriptorRead += piece.length;
    if (source.descriptorRead == source.descriptor.length) {
      if (source.types == null) {
        source.types = new TypeMap[FrameFormat.DERIVED_SLOTS];
      }
      source.types[slot - FrameFormat.PREDEFINED_SLOTS] = TypeMap.fromBytes(source.descriptor);
      source.descriptor = new byte[0];
    }
  }

  @SuppressWarnings("ReferenceEquality") // The very same tap.
  private void divert(Source source, Traffic traffic) {
    if (source.held != null) {
      source.held.add(traffic);
      heldCount++;
    } else {
      Consumer<Traffic> tap = Objects.requireNonNull(source.tap);
      if (source.copiedBy != tap) {
        tap.accept(traffic);
        source.copiedBy = tap;
      }
      replay(traffic);
      source.copiedBy = null;
    }
  }

  void replay(Traffic traffic) {
    switch (traffic) {
      case Traffic.Head(Envelope envelope, long ticket, byte[] bytes) -> {
        head.peer = envelope.sender();
        head.contextId = envelope.context().id();
        head.source = envelope.source();
        head.tag = envelope.tag();
        head.callSignature = envelope.callSignature();
        head.type = envelope.type();
        head.count = envelope.count();
        head.totalBytes = envelope.totalBytes();
        head.ticket = ticket;
        matcher.onHead(head, bytes, Memory.BYTES, bytes.length);
      }
      case Traffic.Data(int sender, byte[] bytes) ->
          matcher.onData(sender, bytes, Memory.BYTES, bytes.length);
      case Traffic.Body(int sender, long ticket) -> matcher.onBody(sender, ticket);
      case Traffic.Signal(int sender, int kind, long value) ->
          matcher.onSignal(sender, kind, value);
      case Traffic.OneSided(int sender, int _, WindowFrame frame, byte[] bytes) ->
          windows().onFrame(sender, frame, bytes, Memory.BYTES, bytes.length);
      case Traffic.Moving _, Traffic.MovingOneSided _ -> {}
    }
  }

  private WindowHandler windows() {
    return Objects.requireNonNull(windowHandler, "a frame for a window, which this rank lacks");
  }

  void tap(int peer, @Nullable Consumer<Traffic> tap) {
    Source source = sourceOf(peer);
    source.tap = tap;
    source.update();
  }

  void tapAllButHeld(@Nullable Consumer<Traffic> tap) {
    tapOfStrangers = tap;
    for (int i = 0; i < sources.size(); i++) {
      Source source = sources.at(i);
      source.tap = source.held == null ? tap : null;
      source.update();
    }
  }

  void hold(int peer) {
    Source source = sourceOf(peer);
    if (source.held == null) {
      source.held = new ArrayDeque<>(1);
      source.update();
    }
  }

  boolean isHeld(int peer) {
    Source source = sources.get(peer);
    return source != null && source.held != null;
  }

  long framesRead(int peer) {
    Source source = sources.get(peer);
    return source == null ? 0 : source.framesRead;
  }

  /** Shows the count of frames that have been read from each peer. Any thread may ask. */
  void countFrames(ChannelCounts.Tally tally) {
    for (int i = 0; i < sources.size(); i++) {
      Source source = sources.at(i);
      tally.read(source.peer, source.framesRead);
    }
  }

  /** The peers that have sent this rank anything. */
  int[] senders() {
    return sources.peers();
  }

  /** What a peer last said from inside {@code Finalize}, if anything. */
  FinalizingRanks.@Nullable Notice notice(int peer) {
    Source source = sources.get(peer);
    return source == null ? null : source.notice;
  }

  void missed(long contextId, int source, int tag) {
    if (heldCount > 0) {
      missed.add(new Probe(contextId, source, tag));
    }
  }

  HeldTrafficNeed heldTrafficNeed() {
    HeldTrafficNeed most = HeldTrafficNeed.NONE;
    for (int i = 0; i < sources.size(); i++) {
      Source source = sources.at(i);
      for (Traffic traffic : source.held == null ? List.<Traffic>of() : source.held) {
        HeldTrafficNeed need = needFor(traffic);
        most = need.compareTo(most) > 0 ? need : most;
      }
    }
    missed.clear();
    return most;
  }

  private HeldTrafficNeed needFor(Traffic traffic) {
    if (traffic instanceof Traffic.Signal(int _, int kind, long _)) {
      boolean answer = kind == Traffic.Signal.CLEAR || kind == Traffic.Signal.CANCELLED;
      return answer ? HeldTrafficNeed.CERTAIN : HeldTrafficNeed.NONE;
    }
    if (!(traffic instanceof Traffic.Head(Envelope envelope, long _, byte[] _))) {
      return HeldTrafficNeed.NONE;
    }
    Receive taker = matcher.postedReceiveFor(envelope);
    if (taker != null) {
      return taker.source == Engine.ANY_SOURCE ? HeldTrafficNeed.POSSIBLE : HeldTrafficNeed.CERTAIN;
    }
    return !missed.isEmpty() && wasMissed(envelope)
        ? HeldTrafficNeed.POSSIBLE
        : HeldTrafficNeed.NONE;
  }

  private boolean wasMissed(Envelope envelope) {
    for (int source : new int[] {envelope.source(), Engine.ANY_SOURCE}) {
      for (int tag : new int[] {envelope.tag(), Engine.ANY_TAG}) {
        if (missed.contains(new Probe(envelope.context().id(), source, tag))) {
          return true;
        }
      }
    }
    return false;
  }

  void releaseAll() {
    for (int i = 0; i < sources.size(); i++) {
      release(sources.at(i));
    }
  }

  private void release(Source source) {
    ArrayDeque<Traffic> held = source.held;
    source.held = null;
    source.update();
    if (held != null) {
      heldCount -= held.size();
      try {
        // Each frame's copy is freed as the matcher makes its own.
        for (Traffic next; (next = held.poll()) != null; ) {
          replay(next);
        }
      } catch (RuntimeException | Error e) {
        // These frames have left the transport, and can't come again.
        matcher.retryableError = null;
        noteFailure(source, e);
        throw e;
      }
      missed.clear();
    }
  }
}
