package io.dogear.image;

import java.io.Serializable;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/**
 * A concurrent program that a seed has drawn, and the result that it must give.
 *
 * <p>The program is a tree. Each leaf is a <i>scenario</i>, in which a few threads share out n
 * items of work by means of one primitive, and check that the primitive keeps its promises. The
 * items add up to the first n squares, so the result is known without running anything. The inner
 * nodes run their children side by side, or inside a context such as a lock.
 */
record ConcurrentProgram(String name, String source, long result) implements Serializable {
  /** The kept programs that the generated ones call. */
  static final List<String> LIBRARY =
      List.of("Work", "Team", "Nesting", "Monitors", "Waits", "Synchronizers", "Pools");

  static final List<String> SCENARIOS =
      List.of(
          """
          Monitors.blocks Monitors.jdkMonitor Monitors.handOver Monitors.tickets Monitors.rounds
          Waits.permits Waits.interrupts Waits.timeOuts Synchronizers.conditions
          Synchronizers.readWrite Synchronizers.stamped Synchronizers.semaphore
          Synchronizers.latches Synchronizers.barrier Synchronizers.phaser Synchronizers.exchanger
          Synchronizers.queues Synchronizers.concurrentMap Pools.fixedPool Pools.cachedPool
          Pools.threadPerTask Pools.forkJoin Pools.parallelStream Pools.futures Pools.scheduled
          Pools.timer"""
              .split("\\s+"));

  private static final List<String> TEAMS = List.of("PLAIN", "SUBCLASS", "DAEMON", "VIRTUAL");
  private static final List<String> FORKS = List.of("onThreads", "onExecutor", "asFuture");
  private static final List<String> CONTEXTS =
      List.of("inMonitor", "inLock", "withThreadLocal", "withScopedValue", "inStream");

  private record Node(String code, long result) {}

  /** A program of three scenarios. Consecutive seeds go through all scenarios in turn. */
  static ConcurrentProgram generate(int seed) {
    return generate(
        seed,
        IntStream.range(0, 3)
            .mapToObj(leaf -> SCENARIOS.get(Math.floorMod(seed + leaf * 9, SCENARIOS.size())))
            .toList());
  }

  /** A program of these scenarios. */
  static ConcurrentProgram generate(int seed, List<String> scenarios) {
    Random random = new Random(new SplittableRandom(seed).nextLong());
    Node root = tree(random, scenarios);
    String job = "io.dogear.image.ConcurrentRun.finish(Work.run(() -> %s))".formatted(root.code());
    // In some programs main returns at once.
    String body = random.nextInt(4) == 0 ? "new Thread(() -> %s).start()".formatted(job) : job;
    String name = "Concurrent" + seed;
    return new ConcurrentProgram(
        name,
        "package p; public class %s { public static void main(String[] args) { %s; } }"
            .formatted(name, body),
        root.result());
  }

  private static Node tree(Random random, List<String> scenarios) {
    String team = "Team." + pick(random, TEAMS);
    Node node;
    if (scenarios.size() == 1) {
      long n = 30L + random.nextInt(40);
      int weight = 1 + random.nextInt(1000);
      node =
          new Node(
              "%dL * %s(%s, %d)".formatted(weight, scenarios.getFirst(), team, n),
              weight * n * (n + 1) * (2 * n + 1) / 6);
    } else {
      int split = 1 + random.nextInt(scenarios.size() - 1);
      Node left = tree(random, scenarios.subList(0, split));
      Node right = tree(random, scenarios.subList(split, scenarios.size()));
      node =
          new Node(
              "Nesting.%s(%s, () -> %s, () -> %s)"
                  .formatted(pick(random, FORKS), team, left.code(), right.code()),
              left.result() + right.result());
    }
    while (random.nextInt(5) < 2) {
      String code = "Nesting.%s(() -> %s)".formatted(pick(random, CONTEXTS), node.code());
      node = new Node(code, node.result());
    }
    return node;
  }

  private static String pick(Random random, List<String> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
