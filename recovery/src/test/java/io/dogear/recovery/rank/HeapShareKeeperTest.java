package io.dogear.recovery.rank;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class HeapShareKeeperTest {
  private static final long SHARE = 1000;

  private long live;
  private long garbage;
  private long peak;
  private int collections;
  private final HeapShareKeeper keeper =
      new HeapShareKeeper(
          SHARE,
          () -> live + garbage,
          () -> {
            garbage = 0;
            collections++;
          });

  private void allocate(int steps, long liveEach, long garbageEach) {
    for (int step = 0; step < steps; step++) {
      live += liveEach;
      garbage += garbageEach;
      peak = Math.max(peak, live + garbage);
      long _ = keeper.doWork();
    }
  }

  @Test
  void garbageNeverOutgrowsTheShareByMoreThanOneStep() {
    live = 200;
    allocate(8100, 0, 10);

    assertThat(peak).isEqualTo(SHARE + 10);
    assertThat(collections).isEqualTo(100);
  }

  @Test
  void liveDataBeyondTheShareCostsOneCollectionForEachDoubling() {
    allocate(1500, 10, 0);

    assertThat(collections).isEqualTo(4);
  }

  @Test
  void theShareHoldsAgainOnceLargeDataHasBeenDropped() {
    allocate(500, 10, 0);
    live = 100;
    peak = 0;
    allocate(1000, 0, 10);

    assertThat(peak).isEqualTo(SHARE + 10);
  }
}
