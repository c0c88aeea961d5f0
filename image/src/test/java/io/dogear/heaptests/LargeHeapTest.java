package io.dogear.heaptests;

import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.base.thread.ServiceThreads;
import io.dogear.image.heap.Heaps;
import io.dogear.store.Checkpoint;
import io.dogear.store.Epoch;
import io.dogear.store.JobStore;
import io.dogear.store.RankDraft;
import io.dogear.store.RankStore;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Heaps at the far end of what is promised, through the real store. */
@Tag("full")
class LargeHeapTest {
  private static final ServiceThreads THREADS =
      new ServiceThreads(Thread.currentThread().getThreadGroup());

  private static final int NODES = 10_000_000;
  private static final int HASHED_STEP = 10;
  private static final int LONGS = (1 << 29) + 12_345;

  @ParameterizedTest
  @CsvSource({"nodes, -Xmx900m", "array, -Xmx4500m"})
  void itComesBackInAHeapWithLittleToSpare(String what, String limit, @TempDir Path directory)
      throws Exception {
    Path job = directory.resolve("job");
    String saved = Jvms.run(directory, limit, LargeHeapTest.class, job, what);
    assertThat(saved).startsWith("digest ");
    assertThat(Jvms.run(directory, limit, LargeHeapTest.class, job)).isEqualTo(saved);
  }

  /**
   * Saves the named heap in a job directory, or with no name restores it, and prints its digest.
   */
  public static void main(String[] args) {
    JobStore store = JobStore.create(Path.of(args[0]));
    Object value;
    if (args.length == 1) {
      Checkpoint checkpoint = store.list().getLast().open();
      value = Heaps.restore(checkpoint.parts(0));
    } else {
      value = args[1].equals("nodes") ? nodes() : array();
      Epoch epoch = store.claim(0);
      long number = epoch.begin();
      RankDraft draft = new RankStore(epoch.workDirectory(), 0, 1, THREADS).draft(number);
      Heaps.saveTo(draft, value);
      epoch.commit(number, null, List.of(draft.seal()), Map.of());
    }
    System.out.println("digest " + digest(value));
  }

  private static Object nodes() {
    LanguageCases.Node head = null;
    for (int i = 0; i < NODES; i++) {
      LanguageCases.Node node = new LanguageCases.Node();
      node.next = head;
      node.value = i;
      if (i % HASHED_STEP == 0) {
        int _ = System.identityHashCode(node);
      }
      head = node;
    }
    return head;
  }

  private static Object array() {
    long[] array = new long[LONGS];
    Arrays.setAll(array, i -> i * 0x9e3779b97f4a7c15L);
    return array;
  }

  private static long digest(Object value) {
    if (value instanceof long[] array) {
      return Arrays.hashCode(array);
    }
    long digest = 0;
    for (LanguageCases.Node node = (LanguageCases.Node) value; node != null; node = node.next) {
      int hash = node.value % HASHED_STEP == 0 ? System.identityHashCode(node) : 0;
      digest = 31 * digest + node.value + hash;
    }
    return digest;
  }
}
