package io.dogear.itests.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.recovery.check.Harness;
import io.dogear.recovery.check.Job;
import io.dogear.recovery.check.Run;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A job whose {@code TMPDIR} answers every lock as Lustre does with {@code noflock}. */
@Tag("cluster")
class TemporaryDirectoryTest {
  private static final String NO_LOCKS =
      """
      #define _GNU_SOURCE
      #include <errno.h>
      #include <fcntl.h>
      #include <stdarg.h>
      #include <stdio.h>
      #include <string.h>
      #include <sys/syscall.h>
      #include <unistd.h>

      int fcntl(int fd, int command, ...) {
        va_list rest;
        va_start(rest, command);
        long argument = va_arg(rest, long);
        va_end(rest);
        if (command == F_SETLK || command == F_SETLKW) {
          char link[64], target[4096] = {0};
          sprintf(link, "/proc/self/fd/%d", fd);
          if (readlink(link, target, sizeof target - 1) > 0 && strstr(target, "/lockless/")) {
            close(creat(REFUSED, 0600));
            errno = ENOSYS;
            return -1;
          }
        }
        return syscall(SYS_fcntl, fd, command, argument);
      }

      int fcntl64(int fd, int command, ...) __attribute__((alias("fcntl")));
      """;

  @TempDir Path home;

  @Test
  void messagesInFlightAreSavedAndRestoredWithoutLocksInTmpdir() throws Exception {
    Path lockless = Files.createDirectory(home.resolve("lockless"));
    // The harness names a temporary directory of its own, where a user's JVM has the default.
    List<String> site =
        List.of(
            "env",
            "TMPDIR=" + lockless,
            "LD_PRELOAD=" + compileNoLocks(),
            "_JAVA_OPTIONS=-Djava.io.tmpdir=/tmp");
    RelayJob.hold(home, 1);
    try (Job job = Harness.through(RelayJob.in(home), site)) {
      Run run = job.start();
      Await.until("round 1", () -> RelayJob.allHaveSent(job, 1));
      assertThat(lockless).isDirectoryContaining("glob:**/dogear-*");
      run.signal("TERM");
      run.awaitExit().expect(75);
      assertThat(home.resolve("refused")).exists();

      RelayJob.release(home, 1);
      job.run().expect(0);

      assertThat(job.events("resuming")).hasSize(1);
      assertThat(job.outputs()).isEqualTo(RelayJob.unbroken(home));
      assertThat(lockless).isEmptyDirectory();
    }
  }

  private Path compileNoLocks() throws IOException, InterruptedException {
    Path source = Files.writeString(home.resolve("nolocks.c"), NO_LOCKS);
    Path library = home.resolve("nolocks.so");
    String refused = "-DREFUSED=\"" + home.resolve("refused") + "\"";
    Process compiler =
        new ProcessBuilder("gcc", "-shared", "-fPIC", refused, "-o", "" + library, "" + source)
            .redirectErrorStream(true)
            .start();
    List<String> said = compiler.inputReader().lines().toList();
    assertThat(compiler.waitFor()).as("gcc said %s", said).isZero();
    return library;
  }
}
