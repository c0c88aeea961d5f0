package io.dogear.image;

import io.dogear.base.jdk.IdentityHashes;
import io.dogear.image.ImageRun.Saved;
import io.dogear.image.jdk.threads.ThreadIds;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;

/**
 * One JVM of {@link ConcurrentDifferentialTest}. With the arguments {@code FILE SAVES GENERATIONS},
 * it runs each job in the file and saves that job SAVES times. It resumes those images in the same
 * way until it has run that many generations, and leaves the last images in the file for the next
 * JVM. The first wrong result or hang ends the JVM, and leaves the job that failed in the file.
 */
final class ConcurrentDifferential {
  /** A program to run from an image, or from its start if the image is null. */
  record Job(String classPath, ConcurrentProgram program, Saved image, int generation)
      implements Serializable {}

  /** Restored threads have the ids of an earlier JVM, which this JVM's own must stay clear of. */
  private static final long THREAD_IDS_PER_GENERATION = 10_000_000;

  private final Random random = new Random(Integer.getInteger("dogear.seed", 0));
  private final Map<String, Integer> retries = new TreeMap<>();
  private final List<String> declines = new ArrayList<>();
  private int saved;
  private int restored;

  static void main(String[] args) {
    int status = 0;
    ConcurrentDifferential test = new ConcurrentDifferential();
    try {
      test.run(Path.of(args[0]), Integer.parseInt(args[1]), Integer.parseInt(args[2]));
    } catch (Throwable e) {
      e.printStackTrace(System.out);
      status = 1;
    }
    test.report();
    // The threads of a failed program are still there.
    Runtime.getRuntime().halt(status);
  }

  static void write(Path file, List<Job> jobs) throws IOException {
    try (var out = new ObjectOutputStream(Files.newOutputStream(file))) {
      out.writeObject(jobs.toArray(Job[]::new));
    }
  }

  private void run(Path file, int saves, int generations) throws Exception {
    IdentityHashes.pinCommonClasses();
    List<Job> jobs;
    try (var in = new ObjectInputStream(Files.newInputStream(file))) {
      jobs = List.of((Job[]) in.readObject());
    }
    if (!jobs.isEmpty()) {
      ThreadIds.continueFrom(jobs.getFirst().generation() * THREAD_IDS_PER_GENERATION);
    }
    if (System.getProperty("planted") != null) {
      PlantedBug.valueOf(System.getProperty("planted")).plant();
    }
    for (int i = 0; i < generations; i++) {
      List<Job> next = new ArrayList<>();
      for (Job job : jobs) {
        try {
          next.addAll(run(job, saves));
        } catch (AssertionError e) {
          write(file, List.of(job));
          throw new AssertionError(
              "after " + job.generation() + " restores of " + job.program().source(), e);
        }
      }
      jobs = next;
    }
    write(file, jobs);
  }

  private List<Job> run(Job job, int saves) throws Exception {
    ConcurrentRun run = new ConcurrentRun(random);
    run.execute(job.classPath(), job.program(), job.image(), saves);
    restored += job.image() == null ? 0 : 1;
    saved += run.images.size();
    run.retries.forEach(why -> retries.merge(why.replaceAll("\\d+", "N"), 1, Integer::sum));
    run.declines.forEach(why -> declines.add(job.program().name() + ": " + why));
    return run.images.stream()
        .map(image -> new Job(job.classPath(), job.program(), image, job.generation() + 1))
        .toList();
  }

  private void report() {
    retries.forEach((why, count) -> System.out.println("put off " + count + " times: " + why));
    declines.forEach(why -> System.out.println("declined " + why));
    System.out.printf(
        "saved %d, restored %d, with %d declines, in %d CPU seconds%n",
        saved,
        restored,
        declines.size(),
        ProcessHandle.current().info().totalCpuDuration().orElseThrow().toSeconds());
  }
}
