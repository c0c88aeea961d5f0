package io.dogear.heaptests;

import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.image.heap.Heaps;
import io.dogear.store.part.MemoryParts;
import io.dogear.store.part.PartWriter;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.util.*;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RawDataTest {
  private static final int STORAGE_BLOCK_BYTES = 4096;

  @ParameterizedTest
  @ValueSource(ints = {33, 999, 50_001})
  void unchangedRowsFallIntoTheSameBlocksWhenOthersComeAndGo(int columns) {
    Random random = new Random(columns);
    List<double[]> rows = new ArrayList<>();
    while ((long) rows.size() * columns < 2_000_000) {
      rows.add(random.doubles(columns).toArray());
    }
    Set<ByteBuffer> before = storageBlocks(rows);
    rows.addFirst(new double[77]);
    rows.remove(rows.size() / 2);
    Set<ByteBuffer> after = storageBlocks(rows);
    after.removeAll(before);
    assertThat(after.size()).isLessThan(before.size() / 10);
  }

  @Test
  @Timeout(60)
  void theCollectorFreesRestoredDirectMemory() throws InterruptedException {
    MemoryParts parts = Heaps.save(ByteBuffer.allocateDirect(1 << 20).asIntBuffer());
    Object view = Heaps.restore(parts);
    Object owner = ((sun.nio.ch.DirectBuffer) view).attachment();
    // A cleaner that has run points at itself.
    Object cleaner = ((sun.nio.ch.DirectBuffer) owner).cleaner();
    WeakReference<Object> watched = new WeakReference<>(owner);
    owner = null;
    try {
      System.gc();
      assertThat(watched.get()).as("while its view lives").isNotNull();
    } finally {
      java.lang.ref.Reference.reachabilityFence(view);
    }
    view = null;
    while (!cleaner.equals(io.dogear.base.jdk.JdkInternals.get(cleaner, "next"))) {
      System.gc();
      Thread.sleep(10);
    }
    assertThat(watched.get()).isNull();
  }

  /** Cuts the raw data of a heap up as the store does. */
  private static Set<ByteBuffer> storageBlocks(Object value) {
    MemoryParts parts = new MemoryParts();
    TreeSet<Integer> boundaries = new TreeSet<>();
    Heaps.saveTo(name -> new Marking(parts.create(name), boundaries), value);
    byte[] data = parts.contents().get("heap.blocks");
    boundaries.add(data.length);
    Set<ByteBuffer> blocks = new HashSet<>();
    for (int start = 0; start < data.length; ) {
      int length = Math.min(STORAGE_BLOCK_BYTES, boundaries.higher(start) - start);
      blocks.add(ByteBuffer.wrap(data, start, length));
      start += length;
    }
    return blocks;
  }

  private record Marking(PartWriter part, Set<Integer> boundaries) implements PartWriter {
    @Override
    public void write(Object base, long address, long bytes) {
      part.write(base, address, bytes);
    }

    @Override
    public void boundary() {
      boundaries.add((int) part.position());
    }

    @Override
    public long position() {
      return part.position();
    }

    @Override
    public void close() {
      part.close();
    }
  }
}
