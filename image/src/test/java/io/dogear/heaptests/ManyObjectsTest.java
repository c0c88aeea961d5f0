package io.dogear.heaptests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dogear.base.failure.CheckpointDeclinedException;
import io.dogear.base.jdk.IdentityHashes;
import io.dogear.base.record.RecordWriter;
import io.dogear.image.adapter.Adapter;
import io.dogear.image.heap.Heaps;
import io.dogear.store.part.MemoryParts;
import io.dogear.store.part.PartSink;
import io.dogear.store.part.PartWriter;
import java.lang.ref.WeakReference;
import java.net.Socket;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Heaps with more objects than the walk holds references to, so that it must find them again. */
@Tag("slow")
class ManyObjectsTest {
  private static final int NODES = 1_200_000;

  /** More than the objects at the start of a walk, which keep the hashes that the walk gives. */
  private static final int LASTING = 70_000;

  static final class Node {
    Node left;
    int id;
    Object other;
    Node right;
  }

  /** An object whose adapter runs some code in the middle of the walk. */
  static final class Trigger {}

  private record TightParts(PartSink parts, long freeMemoryBytes) implements PartSink {
    @Override
    public PartWriter create(String name) {
      return parts.create(name);
    }
  }

  enum Graph {
    LIST,
    MANY_LISTS,
    DOUBLY_LINKED_LIST,
    TREE,
    ARRAY,
    RANDOM
  }

  @ParameterizedTest
  @EnumSource
  void everyReferenceAndEveryHashOfTheProgramsComesBack(Graph graph) {
    Node[] nodes = nodes();
    Object root = link(graph, nodes);
    Random random = new Random(1);
    int[] hashes = new int[NODES];
    for (int i = 0; i < NODES; i += 1 + random.nextInt(200)) {
      hashes[i] = nodes[i].hashCode();
    }

    Node[] copies = match(root, copy(root));

    int added = 0;
    for (int i = 0; i < NODES; i++) {
      int now = IdentityHashes.peek(nodes[i]);
      if (IdentityHashes.peek(copies[i]) != now || (hashes[i] != 0 && hashes[i] != now)) {
        throw new AssertionError("the hash of node " + i + " has changed");
      }
      added += now == hashes[i] ? 0 : 1;
    }
    assertThat(added).isLessThan(LASTING);
  }

  @Test
  void anObjectIsNotTakenForTheOneWhoseTemporaryHashItShares() {
    Node[] nodes = nodes();
    // The walk numbers the elements in order, and its serials rise with the numbers.
    Runnable giveHashes =
        () -> {
          int first = IdentityHashes.serialOf(IdentityHashes.peek(nodes)) + 1;
          for (int i = LASTING; i < NODES - 10; i += 1000) {
            IdentityHashes.offer(nodes[i], IdentityHashes.hashOf(first + i + i / 1000 % 9 - 4));
          }
        };
    Object[] root = {new Trigger(), nodes};
    for (int i = LASTING; i < NODES - 10; i += 500) {
      nodes[i].left = nodes[i - 3];
      nodes[i].right = nodes[i + 3];
    }

    Object[] copy = copy(root, running(giveHashes));

    match(nodes, copy[1]);
  }

  @Test
  void aReferenceThatIsClearedDuringTheWalkDoesNotDecline() {
    Node[] nodes = nodes();
    WeakReference<Object> weak = new WeakReference<>(nodes);
    Object[] root = new Object[LASTING];
    Arrays.setAll(root, i -> i < LASTING - 1 ? new Node() : weak);
    nodes[0].other = new Trigger();

    Object[] copy = copy(root, running(weak::clear));

    assertThat(hashed(nodes)).isLessThan(LASTING);
    assertThat(copy[LASTING - 1]).isInstanceOf(WeakReference.class);
  }

  @Test
  void anObstacleFarIntoTheHeapIsNamedAndLeavesNoHashes() throws Exception {
    Node[] nodes = nodes();
    try (Socket socket = new Socket()) {
      nodes[100_000].other = socket;
      assertThatThrownBy(() -> copy(nodes))
          .isInstanceOf(CheckpointDeclinedException.class)
          .hasMessageContaining("[100000] -> Node.other");
    }
    assertThat(hashed(nodes)).isLessThan(LASTING);
  }

  @Test
  void anArrayThatChangesDuringTheWalkDeclines() {
    Node[] nodes = nodes();
    Object[] root = {nodes, new Trigger()};
    Adapter swap = running(() -> Collections.swap(Arrays.asList(nodes), 100_000, 200_000));

    assertThatThrownBy(() -> copy(root, swap))
        .isInstanceOf(CheckpointDeclinedException.class)
        .hasMessageContaining("was changed while the heap was being saved");

    match(nodes, copy(nodes));
  }

  @Test
  void aHostWithoutFreeMemoryDeclinesAndTheNextCheckpointIsWhole() {
    Node[] nodes = nodes();
    assertThatThrownBy(() -> Heaps.saveTo(new TightParts(new MemoryParts(), 1 << 20), nodes))
        .isInstanceOf(CheckpointDeclinedException.class)
        .hasMessageStartingWith("its host or control group has 1 MiB of memory free");

    assertThat(hashed(nodes)).isLessThan(LASTING);
    match(nodes, copy(nodes));
  }

  @Test
  void constantsAndCachedBoxesFarIntoTheHeapKeepTheirIdentityInEveryCheckpoint() {
    List<Object> shared = List.of(Collections.emptyList(), 7, "literal", Graph.TREE, Node.class);
    for (int checkpoint = 0; checkpoint < 2; checkpoint++) {
      Object[] root = new Object[LASTING + shared.size()];
      Arrays.setAll(root, i -> i < LASTING ? new Object() : shared.get(i - LASTING));
      Object[] copy = copy(root);
      for (int i = LASTING; i < root.length; i++) {
        assertThat(copy[i]).isSameAs(root[i]);
      }
    }
  }

  /** With enough free memory to be saved, but too little for a reference to each node. */
  @SuppressWarnings("unchecked")
  private static <T> T copy(T value, Adapter... adapters) {
    MemoryParts parts = new MemoryParts();
    Heaps.saveTo(new TightParts(parts, 40 << 20), value, adapters);
    return (T) Heaps.restore(parts, adapters);
  }

  private static Node[] nodes() {
    Node[] nodes = new Node[NODES];
    for (int i = 0; i < NODES; i++) {
      nodes[i] = new Node();
      nodes[i].id = i;
    }
    return nodes;
  }

  /** Links the nodes, and returns the array from which all can be reached. */
  private static Node[] link(Graph graph, Node[] nodes) {
    Random random = new Random(2);
    int heads =
        switch (graph) {
          case LIST, DOUBLY_LINKED_LIST, TREE -> 1;
          case MANY_LISTS -> NODES / 30;
          case ARRAY, RANDOM -> NODES;
        };
    for (int i = 0; i < NODES; i++) {
      int next = graph == Graph.TREE ? 2 * i + 2 : i + heads;
      nodes[i].right = next < NODES ? nodes[next] : null;
      nodes[i].left =
          switch (graph) {
            case TREE -> 2 * i + 1 < NODES ? nodes[2 * i + 1] : null;
            case DOUBLY_LINKED_LIST -> i > 0 ? nodes[i - 1] : null;
            case RANDOM -> nodes[random.nextInt(NODES)];
            default -> null;
          };
    }
    return Arrays.copyOf(nodes, heads);
  }

  /**
   * Checks that each node has one copy with the same links, and returns the copies by their ids.
   */
  @SuppressWarnings("ReferenceEquality")
  private static Node[] match(Object root, Object copy) {
    Node[] originals = Arrays.copyOf((Node[]) root, NODES);
    Node[] copies = Arrays.copyOf((Node[]) copy, NODES);
    Node[] byId = new Node[NODES];
    int reached = ((Node[]) root).length;
    for (int i = 0; i < reached; i++) {
      byId[originals[i].id] = copies[i];
    }
    for (int i = 0; i < 2 * reached; i++) {
      Node next = i % 2 == 0 ? originals[i / 2].left : originals[i / 2].right;
      Node nextCopy = i % 2 == 0 ? copies[i / 2].left : copies[i / 2].right;
      if (next != null && byId[next.id] == null) {
        byId[next.id] = nextCopy;
        originals[reached] = next;
        copies[reached++] = nextCopy;
      }
      if (copies[i / 2].id != originals[i / 2].id
          || nextCopy != (next == null ? null : byId[next.id])) {
        throw new AssertionError("the copy of node " + originals[i / 2].id + " differs");
      }
    }
    assertThat(reached).isEqualTo(NODES);
    return byId;
  }

  private static int hashed(Node[] nodes) {
    return (int) Arrays.stream(nodes).filter(node -> IdentityHashes.peek(node) != 0).count();
  }

  private static Adapter running(Runnable action) {
    return new Adapter("trigger/1", Trigger.class) {
      @Override
      public void save(Object trigger, RecordWriter out) {
        action.run();
      }
    };
  }
}
