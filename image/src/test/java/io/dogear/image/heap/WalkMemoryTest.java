package io.dogear.image.heap;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

/** A walk of 32 million objects, whose headers a full collection would need 512 MiB for. */
class WalkMemoryTest implements WalkMemory.Heap {
  private static final int OBJECTS = 32 << 20;
  private static final long MUCH = 1L << 40;

  private long room;
  private long roomAfterCollection;
  private int collections;

  @Override
  public long maxBytes() {
    return 1 << 30;
  }

  @Override
  public long roomBytes() {
    return room;
  }

  @Override
  public void collect() {
    collections++;
    room = roomAfterCollection;
  }

  private void walk(long freeBytes, boolean temporary) {
    WalkMemory memory = new WalkMemory(() -> freeBytes, this);
    for (int objects = 0; objects < OBJECTS; objects += ObjectChunks.OBJECTS) {
      memory.check(objects, temporary ? objects : 0, objects / 2);
    }
  }

  @Test
  void aFullHeapIsLeftAloneIfTheHostHasMemory() {
    walk(MUCH, true);
    assertThat(collections).isZero();
  }

  @Test
  void littleMemoryIsEnoughIfTheHeapHasRoom() {
    room = MUCH;
    walk(100 << 20, true);
    assertThat(collections).isZero();
  }

  @Test
  void garbageIsCollectedOnceWhileThereIsMemoryForThat() {
    roomAfterCollection = MUCH;
    walk(100 << 20, true);
    assertThat(collections).isOne();
  }

  @Test
  void aHeapThatStaysFullDeclines() {
    assertThatThrownBy(() -> walk(100 << 20, true))
        .hasMessageContainingAll("100 MiB of memory free", "heap is nearly full", "-J-Xmx");
    assertThat(collections).isOne();
  }

  @Test
  void aHeapThatTheProgramHasHashedIsNotCollected() {
    assertThatThrownBy(() -> walk(100 << 20, false)).hasMessageContaining("heap is nearly full");
    assertThat(collections).isZero();
  }

  @Test
  void aTableThatOutgrowsTheFreeMemoryDeclines() {
    room = MUCH;
    WalkMemory memory = new WalkMemory(() -> 100 << 20, this);
    assertThatThrownBy(() -> memory.check(1000, 0, 200 << 20))
        .hasMessageContainingAll("may need 208 MiB", "give the job more memory");
  }
}
