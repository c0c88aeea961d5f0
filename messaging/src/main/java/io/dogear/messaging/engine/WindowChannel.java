package io.dogear.messaging.engine;

import io.dogear.datatype.TypeMap;
import io.dogear.datatype.buffer.BufferRegion;

/** Writes {@link WindowFrame}s into the channel to one peer. */
public final class WindowChannel {
  /** Has frames that found no room in the channel. */
  public interface Source {
    /** Writes what there is room for, and says whether nothing is left that waits for room. */
    boolean writeFrames();
  }

  /** A multiple of the packed size of every number and pair, so that no piece ends inside one. */
  private static final int OPERAND_MULTIPLE = 48;

  private final SendChannel channel;
  private final FrameWriter frames;
  private final Matcher matcher;
  private final int pieceBytes;
  private long claimed;
  private int claimedSlot;

  WindowChannel(SendChannel channel, Matcher matcher) {
    this.channel = channel;
    this.frames = channel.frames();
    this.matcher = matcher;
    int room = frames.maxFrameBytes() - FrameFormat.WINDOW_BYTES;
    this.pieceBytes = room - room % OPERAND_MULTIPLE;
  }

  /** The largest payload. It may be another after a restart. */
  public int pieceBytes() {
    return pieceBytes;
  }

  /**
   * Reserves a frame whose header will name this type. The caller fills the payload, and calls
   * {@link #publish} before any other frame is written.
   *
   * @return the payload's address, or 0 if the frame must wait
   */
  public long claim(TypeMap type, int payloadBytes) {
    // A marker may be waiting for room, and no frame may overtake a marker.
    claimedSlot = channel.isDrained() ? frames.slotOf(type) : FrameWriter.NO_ROOM;
    claimed =
        claimedSlot == FrameWriter.NO_ROOM
            ? 0
            : frames.claim(FrameFormat.WINDOW_BYTES + payloadBytes);
    return claimed == 0 ? 0 : claimed + FrameFormat.WINDOW_BYTES;
  }

  /** Packs a piece of a region into the payload of the claimed frame. */
  public void fill(BufferRegion region, long packedOffset, int bytes) {
    frames.filler().fill(region, packedOffset, claimed + FrameFormat.WINDOW_BYTES, bytes);
  }

  /** Sends the claimed frame. */
  public void publish(WindowFrame header, int payloadBytes) {
    FrameFormat.putWindow(claimed, claimedSlot, header);
    frames.publish(FrameFormat.WINDOW_BYTES + payloadBytes);
  }

  /** Has the source called whenever the engine moves frames, until the source returns true. */
  public void awaitRoom(Source source) {
    channel.awaitRoom(source);
  }

  /** Notes that this error kept the arriving frame from having any effect, so it can come again. */
  public void retryAfter(OutOfMemoryError error) {
    matcher.retryableError = error;
  }
}
