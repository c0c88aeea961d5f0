package io.dogear.image;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dogear.base.failure.CheckpointDeclinedException;
import io.dogear.base.failure.DamagedDataException;
import io.dogear.base.failure.RestartRefusedException;
import io.dogear.base.failure.RetryAtNextCallException;
import io.dogear.base.jdk.JdkInternals;
import io.dogear.image.ImageRun.Saved;
import io.dogear.image.change.Change;
import io.dogear.image.change.ChangeReport;
import io.dogear.image.loader.Program;
import io.dogear.store.part.MemoryParts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

@ExtendWith(InOwnJvm.class)
class JvmImageTest {
  private static final String USES_HELPER =
      "class Helper { static int one() { return %d; } } log(Helper.one()); stop(); log(2); stop();";

  @TempDir Path directory;

  @Test
  void framesThatCannotBeResumedPutTheCutOffAndSayWhy() throws Exception {
    ImageRun run =
        run(
            compile(
                """
                class Early { static { stop(); } }
                "one line".transform(text -> stopObject(text));
                new Early();
                new ClassLoader() {
                  @Override public Class<?> loadClass(String name) { stop(); return null; }
                }.loadClass("q.Plugin");
                stop();
                """));

    assertThat(run.images).hasSize(1);
    assertThat(run.declines)
        .hasOnlyElementsOfType(RetryAtNextCallException.class)
        .extracting(CheckpointDeclinedException::getMessage)
        .satisfiesExactly(
            why -> assertThat(why).contains("String.transform", "called from p.Main.main"),
            why -> assertThat(why).contains("p.Main$1Early is being initialised"),
            why -> assertThat(why).contains("it is loading a class"));
  }

  @Test
  void tablesFindAVirtualThreadWhetherOrNotItGetsItsOldId() throws Exception {
    Path classes =
        compile(
            """
            var pool = java.util.concurrent.Executors.newVirtualThreadPerTaskExecutor();
            var go = new java.util.concurrent.Semaphore(0);
            var started = new java.util.concurrent.CompletableFuture<Thread>();
            pool.execute(() -> { started.complete(Thread.currentThread()); go.acquireUninterruptibly(); });
            Thread task = started.get();
            var set = new java.util.HashSet<>(java.util.List.of(task));
            stop();
            go.release();
            pool.shutdown();
            log(task.threadId());
            log(set.contains(task) && pool.awaitTermination(30, java.util.concurrent.TimeUnit.SECONDS));
            """);
    ImageRun run = run(classes);
    String id = run.log.getFirst();

    assertThat(resume(classes, run).log).containsExactly(id, "true");

    Thread self = Thread.currentThread();
    long ownId = self.threadId();
    JdkInternals.set(self, "tid", Long.parseLong(id));
    try {
      assertThat(resume(classes, run).log).doesNotContain(id).endsWith("true");
    } finally {
      JdkInternals.set(self, "tid", ownId);
    }
  }

  @Test
  void aThreadThatOnlyItsMonitorKeepsFromEndingIsSavedAsEnded() throws Exception {
    Path classes =
        compile(
            """
            var go = new java.util.concurrent.Semaphore(0);
            Thread other = new Thread(go::acquireUninterruptibly);
            other.start();
            synchronized (other) {
              go.release();
              while (Thread.getAllStackTraces().containsKey(other)) Thread.sleep(1);
              stop();
              while (other.isAlive()) other.wait();
            }
            log(other.getState());
            """);

    assertThat(resume(classes, run(classes)).log).containsExactly("TERMINATED");
  }

  @Test
  void aWalkOfATableThatARestoreMayReorderPutsTheCutOff() throws Exception {
    ImageRun run =
        run(
            compile(
                """
                var units = java.util.Map.of(java.util.concurrent.TimeUnit.DAYS, 1);
                new java.util.HashMap<>(units).forEach((_, _) -> stop());
                new java.util.concurrent.ConcurrentHashMap<>(units).forEach((_, _) -> stop());
                new java.util.HashMap<>().computeIfAbsent(Thread.class, key -> stopObject(key));
                new java.util.LinkedHashMap<>(units).forEach((_, _) -> stop());
                """));

    assertThat(run.images).hasSize(1);
    assertThat(run.declines)
        .hasSize(3)
        .allSatisfy(why -> assertThat(why).hasMessageContaining("keyed by the JDK's classes"));
  }

  @Test
  void movedClassesResume() throws Exception {
    Path classes = compile(USES_HELPER.formatted(1));
    Saved image = run(classes).images.getFirst();
    Path moved = Files.move(classes, directory.resolve("moved"));

    assertThat(ImageRun.resumed("" + moved, "p.Main", image, _ -> false).log).containsExactly("2");
  }

  @Test
  void aChangedClassIsRefusedByNameEvenIfOnlyAnEarlierJvmLoadedIt() throws Exception {
    Path classes = compile(USES_HELPER.formatted(1));
    Saved first = run(classes).images.getFirst();
    Saved second = ImageRun.resumed("" + classes, "p.Main", first, _ -> true).images.getLast();
    Path changed = compile(USES_HELPER.formatted(3));
    Files.delete(classes.resolve("p/Main$1Helper.class"));

    for (Saved image : List.of(first, second)) {
      assertThatThrownBy(() -> ImageRun.resumed("" + changed, "p.Main", image, _ -> false))
          .isInstanceOf(RestartRefusedException.class)
          .hasMessageContaining(": p.Main$1Helper has changed.");
      assertThatThrownBy(() -> check(classes, image.source()))
          .hasMessageContaining("p.Main$1Helper is missing");
    }
  }

  @Test
  void anotherJdkOrALaterFormatIsRefusedAndACutOutlineIsDamaged() throws Exception {
    Path classes = compile("stop();");
    MemoryParts parts = run(classes).images.getFirst().source();
    byte[] header = parts.contents().get("image");

    header[Integer.BYTES] = 21;
    assertThatThrownBy(() -> check(classes, parts))
        .isInstanceOf(RestartRefusedException.class)
        .hasMessageContaining("taken on JDK 21, and this is JDK 25");
    for (int length = 0; length < header.length; length++) {
      parts.contents().put("image", Arrays.copyOf(header, length));
      assertThatThrownBy(() -> check(classes, parts)).isInstanceOf(DamagedDataException.class);
    }
    header[0] = ImageHeader.VERSION + 1;
    parts.contents().put("image", header);
    assertThatThrownBy(() -> check(classes, parts)).hasMessageContaining("later Dogear");
  }

  @Test
  void anImageNamesNoClassOfDogearsEvenAfterAResume() throws Exception {
    Path classes =
        compile(
            """
            java.util.function.LongSupplier clock = System::nanoTime;
            long start = clock.getAsLong();
            Thread.sleep(0);
            stop();
            log("" + (clock.getAsLong() >= start));
            """);
    ImageRun resumed =
        ImageRun.resumed("" + classes, "p.Main", run(classes).images.getFirst(), _ -> true);

    assertThat(resumed.log).containsExactly("true");
    assertThat(resumed.images).hasSize(2);
    for (Saved image : resumed.images) {
      for (byte[] part : image.parts().values()) {
        assertThat(new String(part, ISO_8859_1).replace("\0", "")).doesNotContain("dogear");
      }
    }
  }

  @Test
  void aMethodWithNoRoomForACopyIsDeclinedBeforeItIsCommitted() throws Exception {
    Path classes = compile("int n = 0; stop();" + "n += 7;".repeat(21_836));

    assertThatThrownBy(() -> run(classes))
        .isInstanceOf(CheckpointDeclinedException.class)
        .hasMessageContainingAll("p.Main.main could not be resumed", "too large");
  }

  private static void check(Path classes, MemoryParts parts) throws IOException {
    try (Program program =
        Program.onClassPath("" + classes, "p.Main", List.of(), TestHost.INSTANCE)) {
      List<Change> changes = new BuildComparison(program, List.of(parts)).evaluate(null).changes();
      if (!changes.isEmpty()) {
        throw new RestartRefusedException(ChangeReport.refusal(changes));
      }
    }
  }

  private static ImageRun run(Path classes) throws Exception {
    return ImageRun.fresh(classes.toString(), "p.Main", _ -> true);
  }

  private static ImageRun resume(Path classes, ImageRun saved) throws Exception {
    return ImageRun.resumed(classes.toString(), "p.Main", saved.images.getFirst(), _ -> false);
  }

  private Path compile(String body) throws IOException {
    return Programs.compileMain(directory, "arm();" + body, Map.of());
  }
}
