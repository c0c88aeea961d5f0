package io.dogear.store.part;

import io.dogear.base.failure.DamagedDataException;
import io.dogear.base.jdk.Memory;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Parts of under 2 GiB each, kept in arrays. */
public final class MemoryParts implements PartSink, PartSource {
  private final Map<String, byte[]> parts = new ConcurrentHashMap<>();

  /** The closed parts by name, as a live view. */
  public Map<String, byte[]> contents() {
    return parts;
  }

  @Override
  public PartWriter create(String name) {
    return new Writer(name);
  }

  @Override
  public boolean has(String name) {
    return parts.containsKey(name);
  }

  @Override
  public PartReader open(String name) {
    byte[] part = parts.get(name);
    if (part == null) {
      throw new DamagedDataException("there is no part '" + name + "'");
    }
    return new Reader(name, part);
  }

  private final class Writer implements PartWriter {
    private final String name;
    private byte[] data = new byte[256];
    private int length;

    Writer(String name) {
      this.name = name;
    }

    @Override
    public void write(@Nullable Object base, long address, long bytes) {
      int end = Math.toIntExact(length + bytes);
      if (end > data.length) {
        data = Arrays.copyOf(data, Math.max(end, 2 * data.length));
      }
      Memory.copy(base, address, data, Memory.BYTES + length, bytes);
      length = end;
    }

    @Override
    public void boundary() {}

    @Override
    public long position() {
      return length;
    }

    @Override
    public void close() {
      parts.put(name, Arrays.copyOf(data, length));
    }
  }

  private static final class Reader implements PartReader {
    private final String name;
    private final byte[] data;
    private long position;

    Reader(String name, byte[] data) {
      this.name = name;
      this.data = data;
    }

    @Override
    public void read(@Nullable Object base, long address, long bytes) {
      long start = position;
      seek(start + bytes);
      Memory.copy(data, Memory.BYTES + start, base, address, bytes);
    }

    @Override
    public long length() {
      return data.length;
    }

    @Override
    public long position() {
      return position;
    }

    @Override
    public void seek(long position) {
      if (position < 0 || position > data.length) {
        throw new DamagedDataException("part '" + name + "' has no byte " + position);
      }
      this.position = position;
    }

    @Override
    public void close() {}
  }
}
