package io.dogear.image;

import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.image.ImageRun.Saved;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * A frame that is resumed never returns to its original method, so its copy must be compiled. Under
 * {@code dogear.full} this also prints how its speed compares.
 */
class ResumedSpeedTest {
  @TempDir Path directory;

  @Test
  void c2CompilesEveryCopy() throws Exception {
    String classes = Programs.compile(directory, 25, Programs.kept("Kernels")).toString();
    List<String> onlyC2 =
        List.of("-Xbatch", "-XX:-TieredCompilation", "-XX:CompileCommand=compileonly,p.*::*");

    assertThat(Programs.java(directory, onlyC2, Child.class, List.of(classes, "1")).lines())
        .hasSize(3)
        .allMatch(line -> line.contains(" compiled true,"));
    if (Boolean.getBoolean("dogear.full")) {
      List<String> options = List.of("-Xbatch", "-Dsteps=60000");
      System.out.print(Programs.java(directory, options, Child.class, List.of(classes, "7")));
    }
  }

  /** Runs each kernel fresh and resumed in turn, and prints the ratio of the best CPU times. */
  static final class Child {
    static void main(String[] args) throws Exception {
      List<Saved> images = ImageRun.fresh(args[0], "p.Kernels", _ -> true).images;
      List<String> fresh = new ArrayList<>();
      List<String> resumed = new ArrayList<>();
      for (int round = 0; round < Integer.parseInt(args[1]); round++) {
        fresh.addAll(ImageRun.fresh(args[0], "p.Kernels", _ -> false).log);
        for (Saved image : images) {
          resumed.add(ImageRun.resumed(args[0], "p.Kernels", image, _ -> false).log.getFirst());
        }
      }
      for (String line : resumed.subList(0, images.size())) {
        String[] words = line.split(" ", -1);
        double speed = (double) best(fresh, words[0]) / best(resumed, words[0]);
        System.out.printf("%s compiled %s, speed %.3f%n", words[0], words[1], speed);
      }
    }

    private static long best(List<String> lines, String kernel) {
      return lines.stream()
          .filter(line -> line.startsWith(kernel))
          .mapToLong(line -> Long.parseLong(line.substring(line.lastIndexOf(' ') + 1)))
          .min()
          .orElseThrow();
    }
  }
}
