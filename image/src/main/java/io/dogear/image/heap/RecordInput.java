package io.dogear.image.heap;

import io.dogear.base.jdk.Memory;
import io.dogear.image.adapter.MemoryReader;
import org.jspecify.annotations.Nullable;

/** Reads one record at a time from a stream. */
final class RecordInput implements MemoryReader {
  /** Finds the referents of a record by their numbers. */
  interface Referents {
    Object get(long number);
  }

  private final HeapInput stream;
  private final BlockReader blocks;
  private final Referents referents;
  private String kind = "";
  private long remainingAtEnd;

  RecordInput(HeapInput stream, BlockReader blocks, Referents referents) {
    this.stream = stream;
    this.blocks = blocks;
    this.referents = referents;
  }

  RecordInput begin(String recordKind) {
    kind = recordKind;
    int length = stream.atMost(stream.remaining());
    remainingAtEnd = stream.remaining() - length;
    return this;
  }

  void end() {
    if (stream.remaining() != remainingAtEnd) {
      throw malformed("it has another length than was read");
    }
  }

  void skip() {
    stream.skip(stream.atMost(stream.remaining()));
  }

  @Override
  public long readLong() {
    return stream.signed();
  }

  @Override
  public byte[] readBytes() {
    int length = readInt();
    blocks.claim(length);
    byte[] bytes = new byte[length];
    blocks.read(stream, bytes, Memory.BYTES, length);
    return bytes;
  }

  @Override
  public long readMemorySize() {
    long bytes = readLong();
    blocks.claim(bytes);
    return bytes;
  }

  @Override
  public void readMemory(long address, long bytes) {
    readMemoryLater(address, bytes);
    blocks.awaitReads();
  }

  @Override
  public void readMemoryLater(long address, long bytes) {
    blocks.readLater(stream, null, address, bytes);
  }

  @Override
  public @Nullable Object readReference() {
    long code = stream.unsigned();
    return code == 0 ? null : referents.get(code - 1);
  }

  @Override
  public int readCount() {
    int count = readInt();
    if (count < 0 || count > stream.remaining() - remainingAtEnd) {
      throw malformed("it is too short for " + count + " values");
    }
    return count;
  }

  @Override
  public RuntimeException malformed(String what) {
    return HeapInput.damaged("in a record '" + kind + "', " + what);
  }
}
