package io.dogear.messaging.rma;

import io.dogear.base.jdk.Memory;
import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.datatype.TypeMap;
import io.dogear.datatype.buffer.BufferRegion;
import io.dogear.datatype.jdk.ByteCopy;
import io.dogear.messaging.engine.WindowChannel;
import io.dogear.messaging.engine.WindowFrame;
import java.util.ArrayDeque;
import java.util.Arrays;

/** What a target owes one origin, in order. An answer that finds no room waits here as a copy. */
final class Answers {
  @SuppressWarnings("ArrayRecordComponent") // The array is made for its record and never changed.
  private record Answer(WindowFrame header, byte[] bytes) {}

  private static final byte[] NO_BYTES = {};

  private final ArrayDeque<Answer> waiting = new ArrayDeque<>(1);

  /** How much of the first answer has gone. Frames may be smaller after a restart. */
  private int sentBytes;

  boolean isEmpty() {
    return waiting.isEmpty();
  }

  /** Sends an answer without bytes, and says whether it has gone. */
  boolean send(WindowChannel channel, WindowFrame header) {
    if (isEmpty() && channel.claim(header.type(), 0) != 0) {
      channel.publish(header, 0);
      return true;
    }
    waiting.add(new Answer(header, NO_BYTES));
    return false;
  }

  /** Sends a piece of a region as it is now, and says whether it has gone. */
  boolean send(
      WindowChannel channel, WindowFrame header, BufferRegion region, long offset, int length) {
    if (isEmpty() && length <= channel.pieceBytes() && channel.claim(header.type(), length) != 0) {
      channel.fill(region, offset, length);
      channel.publish(header, length);
      return true;
    }
    Answer copy;
    try {
      copy = new Answer(header, (byte[]) Memory.uninitialisedArray(byte.class, length));
    } catch (OutOfMemoryError e) {
      channel.retryAfter(e);
      throw e;
    }
    region.pack(offset, copy.bytes, Memory.BYTES, length);
    waiting.add(copy);
    return false;
  }

  /** Writes what there is room for, and says whether that was all. */
  boolean write(WindowChannel channel) {
    for (Answer answer; (answer = waiting.peek()) != null; ) {
      int length = Math.min(channel.pieceBytes(), answer.bytes.length - sentBytes);
      long payload = channel.claim(answer.header.type(), length);
      if (payload == 0) {
        return false;
      }
      ByteCopy.bytes(answer.bytes, Memory.BYTES + sentBytes, null, payload, length);
      channel.publish(answer.header, length);
      sentBytes += length;
      if (sentBytes == answer.bytes.length) {
        waiting.remove();
        sentBytes = 0;
      }
    }
    return true;
  }

  void save(RecordWriter out) {
    out.writeInt(waiting.size());
    int from = sentBytes;
    for (Answer answer : waiting) {
      WindowFrame header = answer.header;
      out.writeInt(header.verb());
      out.writeInt(header.operator());
      out.writeLong(header.displacement());
      out.writeInt(header.count());
      out.writeReference(header.type(), "datatype");
      out.writeLong(header.offset());
      out.writeInt(header.length());
      out.writeBytes(Arrays.copyOfRange(answer.bytes, from, answer.bytes.length));
      from = 0;
    }
  }

  void load(RecordReader in, long window) {
    for (int left = in.readCount(); left > 0; left--) {
      WindowFrame header =
          new WindowFrame(
              window,
              Verb.read(in).code(),
              in.readInt(),
              in.readLong(),
              in.readInt(),
              in.read(TypeMap.class),
              in.readLong(),
              in.readInt(),
              false);
      waiting.add(new Answer(header, in.readBytes()));
    }
  }
}
