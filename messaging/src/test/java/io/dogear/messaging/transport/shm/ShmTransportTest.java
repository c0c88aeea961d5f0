package io.dogear.messaging.transport.shm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dogear.base.jdk.Memory;
import io.dogear.messaging.transport.Transport;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;

class ShmTransportTest {
  @Test
  void framesOfEverySizeArriveWholeAndInOrderOverManyLaps() {
    int frames = 20_000;
    try (SharedMemory memory = SharedMemory.create(2)) {
      Transport sender = new ShmTransport(memory.locator(), 0, 2);
      Transport receiver = new ShmTransport(memory.locator(), 1, 2);
      int largest = sender.maxFrameBytes(1);
      CompletableFuture<Void> sending =
          CompletableFuture.runAsync(
              () -> {
                for (int i = 0; i < frames; i++) {
                  int bytes = sizeOf(i, largest);
                  long address;
                  while ((address = sender.claim(1, bytes)) == 0) {
                    LockSupport.parkNanos(1);
                  }
                  for (int at = 0; at < bytes; at++) {
                    Memory.copy(new byte[] {(byte) i}, Memory.BYTES, null, address + at, 1);
                  }
                  sender.publish(1, bytes);
                }
              });
      int[] arrived = {0};
      while (arrived[0] < frames && !sending.isCompletedExceptionally()) {
        receiver.poll(
            (peer, base, address, bytes) -> {
              int i = arrived[0]++;
              assertThat(List.of(peer, bytes)).containsExactly(0, sizeOf(i, largest));
              assertThat(Memory.getByte(base, address)).isEqualTo((byte) i);
              assertThat(Memory.getByte(base, address + bytes - 1)).isEqualTo((byte) i);
              return true;
            });
      }
      sending.join();
    }
  }

  private static int sizeOf(int frame, int largest) {
    SplittableRandom random = new SplittableRandom(frame);
    return 1 + random.nextInt(random.nextInt(8) == 0 ? largest : 200);
  }

  @Test
  void oldBytesThatLookLikeTheNextHeaderAreNotAFrame() {
    try (SharedMemory memory = SharedMemory.create(1)) {
      Transport self = new ShmTransport(memory.locator(), 0, 1);
      List<Integer> sizes = new ArrayList<>();
      Transport.FrameHandler collect = (_, _, _, bytes) -> sizes.add(bytes);
      int twoLines = 2 * RingLayout.LINE_BYTES - RingLayout.HEADER_BYTES;
      long secondLine = self.claim(0, twoLines) - RingLayout.HEADER_BYTES + RingLayout.LINE_BYTES;
      long nextLap = RingLayout.MAX_RING_BYTES + RingLayout.LINE_BYTES;
      Memory.putLong(secondLine, ((long) RingLayout.positionTag(nextLap) << 32) | 5);
      self.publish(0, twoLines);
      for (long position = 2 * RingLayout.LINE_BYTES;
          position < nextLap;
          position += RingLayout.LINE_BYTES) {
        assertThat(self.claim(0, 1)).isNotZero();
        self.publish(0, 1);
        self.poll(collect);
      }
      assertThat(sizes)
          .hasSize(RingLayout.MAX_RING_BYTES / RingLayout.LINE_BYTES)
          .doesNotContain(5);
    }
  }

  @Test
  void aStreakOfSmallFramesFillsTheRingAndOverwritesNoUnreadFrame() {
    try (SharedMemory memory = SharedMemory.create(1)) {
      Transport self = new ShmTransport(memory.locator(), 0, 1);
      long[] read = {0};
      Transport.FrameHandler check =
          (_, base, address, _) -> {
            assertThat(Memory.getLong(base, address)).isEqualTo(read[0]++);
            return false;
          };
      long written = 0;
      // Each streak starts with room for another number of frames.
      for (int room = 1; room <= 70; room++) {
        for (long address; (address = self.claim(0, Long.BYTES)) != 0; written++) {
          Memory.putLong(address, written);
          self.publish(0, Long.BYTES);
        }
        for (int i = 0; i < room; i++) {
          assertThat(self.poll(check)).isOne();
        }
      }
      while (self.poll(check) > 0) {}
      assertThat(read[0]).isEqualTo(written);
    }
  }

  @Test
  void aHandlerIsToldTheWorldRankOfTheSender() {
    try (SharedMemory memory = SharedMemory.create(2)) {
      int[] worldRanks = {3, 8};
      Transport sender = new ShmTransport(memory.locator(), 1, worldRanks);
      Transport receiver = new ShmTransport(memory.locator(), 0, worldRanks);
      assertThat(sender.claim(0, 1)).isNotZero();
      sender.publish(0, 1);
      List<Integer> senders = new ArrayList<>();
      receiver.poll((peer, _, _, _) -> senders.add(peer));
      assertThat(senders).containsExactly(8);
    }
  }

  @Test
  void theMemoryHasNoNameThatAKillCouldLeaveBehind() throws Exception {
    try (SharedMemory memory = SharedMemory.create(4)) {
      assertThat(Files.readSymbolicLink(Path.of(memory.locator())).toString())
          .endsWith("(deleted)");
    }
  }

  @Test
  void upTo128RanksFitInHalfOfAContainersSharedMemory() {
    for (int ranks = 1; ranks <= 128; ranks++) {
      RingLayout layout = RingLayout.within(ranks, 32 << 20);
      assertThat(layout.totalBytes()).isLessThanOrEqualTo(32 << 20);
      assertThat(layout.maxRecordBytes() - RingLayout.HEADER_BYTES)
          .isGreaterThanOrEqualTo(Transport.MIN_FRAME_BYTES);
    }
  }

  @Test
  void tooManyRanksAreRefused() {
    assertThatThrownBy(() -> SharedMemory.create(513)).hasMessageContaining("512 ranks at most");
  }
}
