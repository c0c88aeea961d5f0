package io.dogear.benchmarks.jobs;

import com.grack.nanojson.JsonObject;
import io.dogear.benchmarks.compare.Ratios;
import io.dogear.benchmarks.compare.Route;
import io.dogear.benchmarks.compare.Sides;
import io.dogear.recovery.control.EventJournal;
import io.dogear.recovery.control.JobFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * How soon a checkpoint of four ranks is safe against the loss of a host, with {@code --local-dir}
 * and without. The ranks stand in for hosts: each sees a directory of its own under one path, and
 * they talk over TCP. A preloaded library gives each such disk 200 MB/s, and the job directory a
 * tenth of that.
 */
public final class LocalDiskSuite {
  private static final int RANKS = 4;
  private static final long LOCAL_BYTES_PER_SECOND = 200_000_000;

  private final Sides sides;
  private final Path home;
  private final int mebibytes;

  private LocalDiskSuite(Sides sides, int mebibytes) throws IOException {
    this.sides = sides;
    this.home = Files.createDirectories(sides.work().resolve("local")).toRealPath();
    this.mebibytes = mebibytes;
  }

  /** Runs the cases whose names match. All ranks together hold an eighth of this many MiB. */
  public static Ratios run(Sides sides, int rounds, String pattern, int mebibytes)
      throws IOException {
    LocalDiskSuite suite = new LocalDiskSuite(sides, Math.max(1, mebibytes / 8 / RANKS));
    suite.prepare();
    Ratios ratios = new Ratios("Job directory alone", "s");
    for (int round = 0; round < rounds; round++) {
      for (int disks : List.of(1, RANKS)) {
        String name = disks == 1 ? "a tenth for all hosts together" : "a tenth for each host";
        if (Ratios.chosen(name, pattern)) {
          ratios.add(
              name,
              disks == 1 ? 0.25 : Double.NaN,
              suite.seconds(disks, false),
              suite.seconds(disks, true));
        }
      }
    }
    return ratios;
  }

  private void prepare() throws IOException {
    Path source = sides.root().resolve("benchmarks/src/main/c/throttle.c");
    sides.run(
        List.of("cc", "-O2", "-shared", "-fPIC", "" + source, "-o", home + "/throttle.so"), 0);
    Files.writeString(
        home.resolve("host"),
        """
        #!/bin/sh
        own=${0%/*}/disks/$OMPI_COMM_WORLD_RANK
        mkdir -p "$own" "${0%/*}/disk"
        exec unshare --mount sh -c 'mount --bind "$0" "$1" && shift && exec "$@"' "$own" "${0%/*}/disk" "$@"
        """);
    sides.run(List.of("chmod", "u+x", home + "/host"), 0);
  }

  /** The time from request to commit of the second checkpoint, while the first is being copied. */
  private double seconds(int sharedDisks, boolean local) {
    sides.clearJob();
    List<String> command =
        new ArrayList<>(
            List.of(
                "unshare",
                "--map-root-user",
                "env",
                "LD_PRELOAD=" + home + "/throttle.so",
                "OMPI_MCA_orte_fork_agent=" + home + "/host",
                "THROTTLE_CLOCKS=" + home + "/clocks",
                "THROTTLE_FAST=%d 0 %d %s/disk/".formatted(LOCAL_BYTES_PER_SECOND, RANKS, home),
                "THROTTLE_SLOW=%d %d %d %s/job/"
                    .formatted(LOCAL_BYTES_PER_SECOND / 10, RANKS, sharedDisks, home.getParent())));
    List<String> options = new ArrayList<>(List.of("--every", "never"));
    options.addAll(local ? List.of("--local-dir", home + "/disk") : List.of());
    Sides overTcp = new Sides(sides.root(), sides.work(), Route.TCP, false);
    command.addAll(overTcp.dogear(RANKS, options, SavedTwice.class, "" + mebibytes));
    sides.run(command, 0);
    JsonObject second =
        EventJournal.read(new JobFiles(sides.job())).stream()
            .filter(event -> event.getString("event").equals("committed"))
            .toList()
            .get(1);
    sides.run(List.of("rm", "-rf", home + "/disks", home + "/clocks"), 0);
    if (second.getBoolean("inJobDirectory") == local) {
      throw new IllegalStateException(
          "the checkpoint went to the wrong disk; see " + sides.errors());
    }
    return second.getLong("durationNanos") / 1e9;
  }
}
