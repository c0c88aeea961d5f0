package io.dogear.datatype.plan;

import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.base.jdk.Memory;
import io.dogear.datatype.jdk.ByteCopy;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class PackKernelTest {
  private static final int BUFFER_BYTES = 40_000;

  private static PackPlan body(Random random) {
    var builder = new PlanBuilder(4);
    long at = 0;
    for (int i = random.nextInt(4); i >= 0; i--) {
      int bytes = random.nextInt(1, 24);
      builder.add(at, PackPlan.run(bytes));
      at += bytes + random.nextInt(1, 9);
    }
    return builder.build();
  }

  private static PackPlan loop(PackPlan body, Random random) {
    if (random.nextBoolean()) {
      return body.repeated(50, random.nextLong(130, 200) * (random.nextBoolean() ? 1 : -1));
    }
    var builder = new PlanBuilder(50);
    random.longs(50, -5_000, 5_000).forEach(at -> builder.add(at, body));
    return builder.build();
  }

  @Test
  void generatedKernelsMoveTheSameBytesAsAPlainWalk() {
    for (int seed = 0; seed < 40; seed++) {
      var random = new Random(seed * 7919L);
      PackPlan body = body(random);
      PackPlan plan = loop(body, random);
      for (boolean packing : new boolean[] {true, false}) {
        assertThat(body.loopBody().kernel(packing, LoopBody.HOT_WORDS)).isNotNull();
        compare(plan, packing, random);
      }
    }
  }

  @Test
  void columnsThatAreMovedInTilesArriveInOrder() {
    var random = new Random(1);
    for (int cellBytes : new int[] {1, 8, 16}) {
      for (int rowBytes : new int[] {100, 256, 1024}) {
        PackPlan cell = PackPlan.run(cellBytes);
        PackPlan columns = cell.repeated(19_000 / rowBytes, rowBytes).repeated(6, cellBytes);
        for (boolean packing : new boolean[] {true, false}) {
          assertThat(cell.loopBody().kernel(packing, LoopBody.HOT_WORDS)).isNotNull();
          compare(columns, packing, random);
        }
      }
    }
  }

  private static void compare(PackPlan plan, boolean packing, Random random) {
    byte[] buffer = new byte[BUFFER_BYTES];
    byte[] bytes = new byte[(int) plan.size()];
    random.nextBytes(buffer);
    random.nextBytes(bytes);
    byte[] expectedBuffer = buffer.clone();
    byte[] expectedBytes = bytes.clone();
    int from = random.nextInt(10);
    int length = bytes.length - from - random.nextInt(10);
    var plain =
        new PlanVisitor() {
          int position;

          @Override
          public void run(long at, long count) {
            if (packing) {
              System.arraycopy(expectedBuffer, (int) at, expectedBytes, position, (int) count);
            } else {
              System.arraycopy(expectedBytes, position, expectedBuffer, (int) at, (int) count);
            }
            position += (int) count;
          }
        };
    plan.walk(plain, BUFFER_BYTES / 2, from, length);

    var mover = new Packer();
    mover.begin(packing, bytes, Memory.BYTES);
    mover.over(buffer);
    plan.walk(mover, Memory.BYTES + BUFFER_BYTES / 2, from, length);
    assertThat(buffer).isEqualTo(expectedBuffer);
    assertThat(bytes).isEqualTo(expectedBytes);
  }

  @Test
  void plansFallToTheirSimplestKind() {
    assertThat(PackPlan.run(8).repeated(5, 8).isRun()).isTrue();
    assertThat(((StridedPlan) PackPlan.run(8).repeated(4, 16).repeated(3, 64)).body.isRun())
        .isTrue();
    var regular = new PlanBuilder(3);
    LongStream.of(7, 19, 31).forEach(at -> regular.add(at, PackPlan.run(4)));
    assertThat(regular.build()).isInstanceOf(StridedPlan.class);
  }

  @Test
  void everyShortLengthIsCopiedExactly() {
    byte[] from = new byte[100];
    new Random(1).nextBytes(from);
    for (int length = 0; length < 90; length++) {
      byte[] to = new byte[100];
      byte[] expected = new byte[100];
      System.arraycopy(from, 3, expected, 5, length);
      ByteCopy.bytes(from, Memory.BYTES + 3, to, Memory.BYTES + 5, length);
      assertThat(to).isEqualTo(expected);
    }
  }
}
