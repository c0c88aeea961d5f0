package io.dogear.image.heap;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.base.record.Stateful;
import io.dogear.image.adapter.Adapter;
import io.dogear.store.part.MemoryParts;
import io.dogear.store.part.PartSink;
import io.dogear.store.part.PartSource;
import java.util.List;

/** Saves and restores one value, as a local variable of an imaginary frame. */
public final class Heaps {
  private Heaps() {}

  public static MemoryParts save(Object value, Adapter... adapters) {
    MemoryParts parts = new MemoryParts();
    saveTo(parts, value, adapters);
    return parts;
  }

  public static void saveTo(PartSink parts, Object value, Adapter... adapters) {
    Frame frame = new Frame();
    frame.local = value;
    HeapWriter.write(List.of(frame), List.of(adapters), Heaps.class.getClassLoader(), parts);
  }

  public static Object restore(PartSource parts, Adapter... adapters) {
    Frame frame = new Frame();
    HeapReader.read(List.of(frame), List.of(adapters), Heaps.class.getClassLoader(), parts);
    return frame.local;
  }

  @SuppressWarnings("unchecked")
  public static <T> T copy(T value, Adapter... adapters) {
    return (T) restore(save(value, adapters), adapters);
  }

  public static final class Frame implements Stateful {
    public Object local;

    @Override
    public String recordKind() {
      return "test-frame/1";
    }

    @Override
    public void saveRecord(RecordWriter out) {
      out.writeReference(local, "Solver.run: local 'db'");
    }

    @Override
    public void loadRecord(RecordReader in) {
      local = in.readReference();
    }
  }
}
