package io.dogear.image.heap;

import io.dogear.base.jdk.Memory;
import io.dogear.image.adapter.MemoryWriter;
import org.jspecify.annotations.Nullable;

/** Collects the values of one record at a time. */
final class RecordOutput implements MemoryWriter {
  /** Gives the referents of a record their numbers. */
  interface Referents {
    int number(Object referent, String role);
  }

  private final HeapOutput collected = new HeapOutput(null);
  private final BlockWriter blocks;
  private final NativeAddresses addresses;
  private final Referents referents;

  RecordOutput(BlockWriter blocks, NativeAddresses addresses, Referents referents) {
    this.addresses = addresses;
    this.blocks = blocks;
    this.referents = referents;
  }

  /** Ends the record, and appends it to a stream. */
  void endIn(HeapOutput stream) {
    stream.take(collected);
  }

  @Override
  public void writeLong(long value) {
    writeVariable(value, "a local variable or a static field");
  }

  @Override
  public void writeVariable(long bits, String role) {
    addresses.variable(bits, role);
    collected.signed(bits);
  }

  @Override
  public void writeString(String value) {
    writeInt(value.length());
    for (int i = 0; i < value.length(); i++) {
      writeInt(value.charAt(i));
    }
  }

  @Override
  public void writeBytes(byte[] value) {
    writeInt(value.length);
    blocks.write(collected, value, Memory.BYTES, value.length, Integer.MAX_VALUE);
  }

  @Override
  public void writeMemory(long address, long bytes) {
    noteMoving(address, bytes);
    addresses.copied(address, bytes);
    blocks.writeLater(collected, null, address, bytes, Integer.MAX_VALUE);
  }

  @Override
  public void writeFixedMemory(long address, long bytes) {
    addresses.fixed(address, bytes);
    blocks.writeLater(collected, null, address, bytes, Integer.MAX_VALUE);
  }

  @Override
  public void noteMoving(long address, long bytes) {
    addresses.moving(address, bytes);
  }

  @Override
  public void writeReference(@Nullable Object value, String role) {
    collected.unsigned(value == null ? 0 : referents.number(value, role) + 1L);
  }
}
