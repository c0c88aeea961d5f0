package io.dogear.store.disk;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ParallelFsyncTest {
  private interface Fsync {
    void run(Path path) throws Exception;
  }

  private static FileLayer disk(Fsync fsync) {
    return (FileLayer)
        Proxy.newProxyInstance(
            FileLayer.class.getClassLoader(),
            new Class<?>[] {FileLayer.class},
            (_, _, arguments) -> {
              fsync.run((Path) arguments[0]);
              return null;
            });
  }

  private static List<Path> paths(int count) {
    return IntStream.range(0, count).mapToObj(i -> Path.of("file-" + i)).toList();
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 16, 1000})
  void eachPathIsFsyncedOnceBeforeTheCallReturnsEvenIfTheCallerIsInterrupted(int count)
      throws IOException {
    Queue<Path> done = new ConcurrentLinkedQueue<>();
    Thread.currentThread().interrupt();
    ParallelFsync.run(disk(done::add), paths(count));

    assertThat(Thread.interrupted()).isTrue();
    assertThat(done).containsExactlyInAnyOrderElementsOf(paths(count));
  }

  @Test
  void aFailureOnAnotherThreadReachesTheCaller() {
    Thread caller = Thread.currentThread();
    CountDownLatch helperBegan = new CountDownLatch(1);
    FileLayer disk =
        disk(
            _ -> {
              if (!Thread.currentThread().equals(caller)) {
                helperBegan.countDown();
                throw new IOException("Input/output error");
              }
              helperBegan.await();
            });

    assertThatThrownBy(() -> ParallelFsync.run(disk, paths(100)))
        .isInstanceOf(IOException.class)
        .hasMessage("Input/output error");
  }
}
