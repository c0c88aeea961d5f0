package io.dogear.recovery.rank;

import com.grack.nanojson.JsonObject;
import io.dogear.base.jdk.IdentityHashes;
import io.dogear.ckpt.clock.JobClock;
import io.dogear.ckpt.runtime.RankRuntime;
import io.dogear.ckpt.runtime.RankSpec;
import io.dogear.files.format.ClockProbe;
import io.dogear.image.ClassHashes;
import io.dogear.image.jdk.threads.ThreadIds;
import io.dogear.image.loader.Program;
import io.dogear.recovery.control.AttemptSpec;
import io.dogear.recovery.control.ProgramInvocation;
import io.dogear.store.disk.FileLayer;
import io.dogear.store.disk.FileStatus;
import io.dogear.store.disk.LocalFiles;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/** The main class of a rank's JVM. It reads what the rank is to do, and launches its runtime. */
public final class RankMain {
  private static final int READ_RETRIES = 8;
  private static final long FIRST_PAUSE_NANOS = 20_000_000;

  private RankMain() {}

  /** Runs the rank that these {@link RankArguments#toArguments} describe. */
  public static void main(String[] arguments) {
    IdentityHashes.pinCommonClasses();
    RankArguments rankArguments = RankArguments.fromArguments(arguments);
    JsonObject json;
    try {
      adoptHashes(rankArguments.files().hashes(rankArguments.rank()).toFile());
      json = rankArguments.files().spec().read();
    } catch (UncheckedIOException e) {
      // Halting has the supervisor try again. An exit would count as the program's own failure.
      System.err.println(
          "dogear: rank " + rankArguments.rank() + " can't start: " + e.getMessage());
      json = null;
    }
    if (json == null) {
      LeaseWatchdog.halt();
    } else {
      RankPlaceholder.fillProperties(rankArguments.rank());
      if (Boolean.getBoolean(TaggedOutput.PROPERTY)) {
        TaggedOutput.install(rankArguments.rank());
      }
      AttemptSpec attempt = AttemptSpec.fromJson(json);
      RankRuntime.launch(
          specOf(rankArguments, attempt), new SupervisorLink(rankArguments, attempt));
    }
  }

  /** Uses a plain stream and a plain loop, since channels and lambdas take identity hashes. */
  private static void adoptHashes(File file) {
    for (int retry = 0; file.exists() || !Files.notExists(file.toPath()); retry++) {
      try (InputStream in = new FileInputStream(file)) {
        ClassHashes.adopt(in.readAllBytes());
        // Only a rank that will restore an image has the file.
        ThreadIds.reserve();
        return;
      } catch (IOException e) {
        if (retry == READ_RETRIES) {
          throw new UncheckedIOException(e);
        }
        LockSupport.parkNanos(FIRST_PAUSE_NANOS << retry);
      }
    }
  }

  private static RankSpec specOf(RankArguments rankArguments, AttemptSpec attempt) {
    int rank = rankArguments.rank();
    List<String> launcherArguments = attempt.convention().launcherArguments(rank, attempt.ranks());
    return new RankSpec(
        rank,
        () -> locate(attempt.program(), launcherArguments),
        launcherArguments,
        attempt.checkpoint(),
        clockOf(rankArguments, attempt),
        attempt.work(),
        rankArguments.scratch(),
        attempt.job().fileJournals(),
        attempt.job().writtenResources().resolve(Integer.toString(rank)));
  }

  private static JobClock clockOf(RankArguments rankArguments, AttemptSpec attempt) {
    JobClock clock = attempt.clock();
    if (!rankArguments.isOnCluster() || clock.isThisHosts()) {
      return clock;
    }
    try {
      FileLayer disk = LocalFiles.INSTANCE;
      FileStatus spec = disk.status(rankArguments.files().spec().file());
      Path scratch = attempt.job().fileJournals().resolve("probe-" + rankArguments.rank());
      return spec == null
          ? clock
          : clock.checkedAgainst(spec.modified() - ClockProbe.take(disk, scratch).behind());
    } catch (IOException e) {
      return clock;
    }
  }

  /** The program, with the arguments that its original launcher would give it. */
  private static Program locate(ProgramInvocation invocation, List<String> launcherArguments) {
    Program program = invocation.locate();
    System.setProperty("dogear.main", program.mainClassName());
    List<String> arguments = new ArrayList<>(launcherArguments);
    arguments.addAll(invocation.arguments());
    return program.withArguments(arguments);
  }
}
