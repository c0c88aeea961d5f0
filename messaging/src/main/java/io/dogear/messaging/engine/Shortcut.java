package io.dogear.messaging.engine;

import io.dogear.datatype.TypeMap;
import io.dogear.datatype.buffer.ContiguousAccess;
import io.dogear.datatype.jdk.ByteCopy;
import io.dogear.messaging.MessageContext;
import io.dogear.messaging.transport.Transport;
import java.lang.ref.Reference;
import org.jspecify.annotations.Nullable;

/**
 * Moves a small message of {@link ContiguousAccess} data straight between a buffer and a channel,
 * with no {@link Send} or {@link Receive}.
 *
 * <p>Each method either moves the whole message or leaves the message to an ordinary operation. So
 * nothing here is ever pending or saved, and every error is found on the ordinary path.
 */
@SuppressWarnings("ReachabilityFenceUsage") // Nothing between an address and its fence throws.
public final class Shortcut implements Transport.FrameHandler {
  /** A larger message may come in several frames, which need their receive to be posted. */
  public static final int MAX_BYTES = 8 << 10;

  private final Transport transport;
  private final Channels channels;
  private final Matcher matcher;
  private final FrameReader reader;

  // The expected message, and after a receive, the message that came.
  private long contextId;
  private int source;
  private int tag;
  private int callSignature;
  private long leastBytes;
  private long bytes;
  private @Nullable Object base;
  private long address;

  /** Whether no frame has come yet. Once a frame has gone to the matcher, later frames must too. */
  private boolean open;

  private boolean received;

  /** Whether tasks wait for {@link Engine#progress}, which a run of shortcuts would never call. */
  boolean hasTasks;

  Shortcut(Transport transport, Channels channels, Matcher matcher, FrameReader reader) {
    this.transport = transport;
    this.channels = channels;
    this.matcher = matcher;
    this.reader = reader;
  }

  /** Makes a standard send to a world rank, if it can be done at once. */
  public boolean send(
      @Nullable Object buffer,
      long originBytes,
      long count,
      TypeMap type,
      int peer,
      MessageContext context,
      int source,
      int tag,
      int callSignature) {
    long from = ContiguousAccess.address(buffer, originBytes, count, type);
    long size = count * type.size();
    if (from == ContiguousAccess.ELSEWHERE || size > MAX_BYTES) {
      return false;
    }
    SendChannel channel = channels.sendChannel(peer);
    long frame = channel.claimWhole((int) size);
    if (frame == 0) {
      return false;
    }
    ByteCopy.bytes(ContiguousAccess.base(buffer), from, null, frame + FrameFormat.PAYLOAD_AT, size);
    Reference.reachabilityFence(buffer);
    FrameFormat.putEnvelope(
        frame, FrameFormat.WHOLE, type.predefinedId(), context.id(), source, tag, callSignature);
    channel.publishWhole((int) size);
    return true;
  }

  /** Says what the next {@link #receive} matches: no other call signature, and no fewer bytes. */
  public void expect(
      MessageContext context, int source, int tag, int callSignature, long leastBytes) {
    this.contextId = context.id();
    this.source = source;
    this.tag = tag;
    this.callSignature = callSignature;
    this.leastBytes = leastBytes;
  }

  /**
   * Receives the {@linkplain #expect expected} message, if it is the next to arrive within this
   * many spins.
   */
  public boolean receive(
      @Nullable Object buffer, long originBytes, long count, TypeMap type, int spins) {
    long to = ContiguousAccess.address(buffer, originBytes, count, type);
    boolean done =
        to != ContiguousAccess.ELSEWHERE
            && receive(ContiguousAccess.base(buffer), to, count * type.size(), spins);
    Reference.reachabilityFence(buffer);
    return done;
  }

  /** The same, into memory whose bounds the caller has checked. */
  public boolean receive(@Nullable Object base, long address, long roomBytes, int spins) {
    if (roomBytes > MAX_BYTES || hasTasks || !matcher.isBypassable() || channels.hasBacklog()) {
      return false;
    }
    this.base = base;
    this.address = address;
    bytes = roomBytes;
    open = true;
    received = false;
    for (int left = spins; transport.poll(this) == 0 && left > 0; left--) {
      Thread.onSpinWait();
    }
    this.base = null;
    return received;
  }

  /** Whether the engine has no operation that would suffer while a call watches one channel. */
  public boolean isQuiet() {
    return !hasTasks
        && !matcher.hasReceives()
        && channels.isSendingNothing()
        && !channels.awaitsBodies();
  }

  /** Whether a {@link #send} of contiguous data of this size fails only for want of room. */
  public boolean lacksOnlyRoom(int peer, long size) {
    return size <= MAX_BYTES && channels.sendChannel(peer).takesWhole(size);
  }

  /** Whether the {@linkplain #expect expected} message may be taken by {@link #receiveFrom}. */
  public boolean mayReceive(long roomBytes) {
    return roomBytes <= MAX_BYTES
        && !hasTasks
        && matcher.isBypassable(contextId, source, tag)
        && !channels.hasBacklog();
  }

  /**
   * Looks once into a world rank's channel, and receives the expected message if that is next. The
   * caller has checked the bounds of the memory.
   *
   * @param only false to look into the other channels too, as other operations need
   * @return how many frames were read. {@link #hasReceived} says whether the message was one
   */
  public int receiveFrom(
      int peer, boolean only, @Nullable Object base, long address, long roomBytes) {
    this.base = base;
    this.address = address;
    bytes = roomBytes;
    open = true;
    received = false;
    int frames = only ? transport.poll(peer, this) : transport.poll(this);
    this.base = null;
    return frames;
  }

  public boolean hasReceived() {
    return received;
  }

  /** Gives the next frame from a world rank to the matcher, and returns how many were read. */
  public int readFrom(int peer) {
    open = false;
    return transport.poll(peer, this);
  }

  /** Writes the frames that wait for room, ends lent sends, and returns how much it did. */
  public int flush() {
    return channels.flush() + channels.finishLentSends();
  }

  @Override
  public boolean onFrame(int peer, @Nullable Object from, long frame, int frameBytes) {
    int size = frameBytes - FrameFormat.PAYLOAD_AT;
    boolean wanted =
        open
            && FrameFormat.isPlainWhole(from, frame, contextId, source, tag, callSignature)
            && size >= leastBytes
            && size <= bytes
            && reader.tryCountAsRead(peer);
    open = false;
    if (wanted) {
      ByteCopy.bytes(from, frame + FrameFormat.PAYLOAD_AT, base, address, size);
      source = FrameFormat.source(from, frame);
      tag = FrameFormat.tag(from, frame);
      bytes = size;
      received = true;
      channels.release(peer, size);
    } else {
      boolean _ = reader.onFrame(peer, from, frame, frameBytes);
    }
    return false;
  }

  /** The sender's rank in the communicator, of the message just received. */
  public int source() {
    return source;
  }

  /** The tag of the message just received. */
  public int tag() {
    return tag;
  }

  /** The size of the message just received. */
  public long bytes() {
    return bytes;
  }
}
