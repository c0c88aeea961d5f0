package io.dogear.messaging.collective;

import java.util.Random;
import java.util.stream.IntStream;

/** Ways to put ranks on hosts. Each gives a host for each rank. */
final class Placements {
  private Placements() {}

  static int[] blocks(int ranks, int hosts) {
    return IntStream.range(0, ranks).map(rank -> rank * hosts / ranks).toArray();
  }

  static int[] roundRobin(int ranks, int hosts) {
    return IntStream.range(0, ranks).map(rank -> rank % hosts).toArray();
  }

  static int[] random(int ranks, Random random) {
    int hosts = 1 + random.nextInt(random.nextBoolean() ? 4 : ranks);
    return switch (random.nextInt(3)) {
      case 0 -> blocks(ranks, hosts);
      case 1 -> roundRobin(ranks, hosts);
      default -> random.ints(ranks, 0, hosts).toArray();
    };
  }
}
