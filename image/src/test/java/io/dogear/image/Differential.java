package io.dogear.image;

import io.dogear.base.jdk.IdentityHashes;
import io.dogear.image.ImageRun.Saved;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/**
 * The two JVMs of the differential test. {@code save FILE CLASSPATH MAIN...} runs each program
 * unbroken and again saved at every call. {@code restore FILE N} resumes every Nth image and
 * compares.
 */
final class Differential {
  /** A few seeds make programs of many hundreds of calls, whose images are thinned out. */
  private static final int ENOUGH_IMAGES = 50;

  private static final int GENERATIONS = 3;
  private static final int ONE_SAVED_AGAIN_IN = 4;

  private record Case(String classPath, String main, List<String> log, List<Saved> images)
      implements Serializable {}

  private final Random random = new Random(1);
  private int resumed;

  static void main(String[] args) throws Exception {
    IdentityHashes.pinCommonClasses();
    Path file = Path.of(args[1]);
    if (args[0].equals("save")) {
      try (var out = new ObjectOutputStream(Files.newOutputStream(file))) {
        List<Case> cases = new ArrayList<>();
        for (String main : List.of(args).subList(3, args.length)) {
          cases.add(save(args[2], main));
        }
        out.writeObject(cases.toArray(Case[]::new));
      }
      System.out.println("saved, with " + ImageRun.compiledFrames + " compiled frames" + cpu());
      return;
    }
    Differential test = new Differential();
    try (var in = new ObjectInputStream(Files.newInputStream(file))) {
      for (Case saved : (Case[]) in.readObject()) {
        int stride = Math.max(Integer.parseInt(args[2]), saved.images().size() / ENOUGH_IMAGES);
        int first = Math.min(Integer.getInteger("offset", 0) % stride, saved.images().size() - 1);
        for (int i = first; i < saved.images().size(); i += stride) {
          test.restore(saved, saved.images().get(i), 1);
        }
      }
    }
    System.out.println("resumed " + test.resumed + cpu());
  }

  private static String cpu() {
    var used = ProcessHandle.current().info().totalCpuDuration().orElseThrow();
    return ", in " + used.toSeconds() + " CPU seconds";
  }

  private static Case save(String classPath, String main) throws Exception {
    List<String> unbroken = ImageRun.fresh(classPath, main, _ -> false).log;
    ImageRun run = ImageRun.fresh(classPath, main, _ -> true);
    compare(main + " while it was saved", unbroken, 0, run);
    if (run.images.isEmpty() || unbroken.isEmpty()) {
      throw new AssertionError(main + " tests nothing");
    }
    return new Case(classPath, main, unbroken, run.images);
  }

  /** Some resumed runs are saved again, in the very call that they resume or soon after. */
  private void restore(Case saved, Saved image, int generation) throws Exception {
    boolean again =
        generation < GENERATIONS && (generation > 1 || random.nextInt(ONE_SAVED_AGAIN_IN) == 0);
    int at = again ? random.nextInt(4) : -1;
    String what = saved.main() + " from line " + image.logged() + ", generation " + generation;
    ImageRun run;
    try {
      run = ImageRun.resumed(saved.classPath(), saved.main(), image, call -> call == at);
    } catch (Exception | AssertionError e) {
      throw new AssertionError(what, e);
    }
    compare(what, saved.log(), image.logged(), run);
    resumed++;
    for (Saved next : run.images) {
      restore(saved, next, generation + 1);
    }
  }

  private static void compare(String what, List<String> unbroken, int from, ImageRun run) {
    if (!run.declines.isEmpty()) {
      throw new AssertionError(what + " was not saved", run.declines.getFirst());
    }
    List<String> expected = unbroken.subList(from, unbroken.size());
    if (!run.log.equals(expected)) {
      throw new AssertionError(what + " differs:\n" + run.log + "\ninstead of\n" + expected);
    }
  }
}
