package io.dogear.store;

import io.dogear.store.disk.FileLayer;
import io.dogear.store.disk.SequentialFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;

/**
 * What must be known of a job even when its checkpoints are gone. Each fact is the name of an empty
 * file, such as {@code issued-7}, so it has no bytes to tear or damage. Of each kind the highest
 * holds.
 */
record JobLedger(FileLayer disk, Path directory) {
  private static final Pattern MARK = Pattern.compile("[a-z]+(-" + CheckpointNames.NUMBER + ")+");

  /** The kinds of fact, and how many numbers each has. */
  enum Kind {
    /** The highest number given to a checkpoint. */
    ISSUED("issued", 1),
    /** The highest number committed. */
    COMMITTED("committed", 1),
    /** The highest number that the user removed. */
    REMOVED("removed", 1),
    /** The count of runs, the last number before this run, and the one it started from, or 0. */
    RUN("run", 3);

    private final String word;
    private final int numbers;

    Kind(String word, int numbers) {
      this.word = word;
      this.numbers = numbers;
    }
  }

  /** The numbers of the fact that holds; zeros if there is none. */
  long[] get(Kind kind) throws IOException {
    return highest(kind, disk.list(directory));
  }

  /** Records a fact by way of a directory, so that it fails once that directory is gone. */
  void put(Path via, Kind kind, long... numbers) throws IOException {
    String name = name(kind, numbers);
    Path draft = via.resolve(name + ".new");
    disk.delete(draft);
    disk.open(draft, SequentialFile.Mode.CREATE).close();
    disk.rename(draft, directory.resolve(name));
  }

  /** Makes the facts durable, and only then drops those that they replace. */
  void fsync() throws IOException {
    List<String> names = disk.list(directory);
    disk.fsync(directory);
    for (Kind kind : Kind.values()) {
      String current = name(kind, highest(kind, names));
      for (String name : names) {
        if (isOf(kind, name) && !name.equals(current)) {
          disk.delete(directory.resolve(name));
        }
      }
    }
  }

  private static long[] highest(Kind kind, List<String> names) {
    long[] highest = new long[kind.numbers];
    for (String name : names) {
      if (isOf(kind, name)) {
        String[] words = name.split("-", -1);
        long[] numbers = new long[words.length - 1];
        for (int i = 0; i < numbers.length; i++) {
          numbers[i] = Long.parseLong(words[i + 1]);
        }
        if (numbers.length == kind.numbers && Arrays.compare(numbers, highest) > 0) {
          highest = numbers;
        }
      }
    }
    return highest;
  }

  private static boolean isOf(Kind kind, String name) {
    return name.startsWith(kind.word) && MARK.matcher(name).matches();
  }

  private static String name(Kind kind, long[] numbers) {
    StringBuilder name = new StringBuilder(kind.word);
    for (long number : numbers) {
      name.append('-').append(number);
    }
    return name.toString();
  }
}
