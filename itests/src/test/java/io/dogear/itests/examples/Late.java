package io.dogear.itests.examples;

import io.dogear.examples.ColumnsAndObjects;
import io.dogear.examples.MatrixBlocks;
import io.dogear.examples.UnevenRows;
import io.dogear.messaging.call.CurrentRank;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;

/**
 * Runs an example, with one rank held back until the file {@code go} exists, so that the messages
 * to it stay in flight. Arguments: that rank, the example's name, and its own arguments.
 */
final class Late {
  private Late() {}

  public static void main(String[] args) throws InterruptedException {
    boolean late = CurrentRank.current().engine().rank() == Integer.parseInt(args[0]);
    while (late && !Files.exists(Path.of("go"))) {
      Thread.sleep(20);
    }
    String[] own = Arrays.copyOfRange(args, 2, args.length);
    switch (args[1]) {
      case "MatrixBlocks" -> MatrixBlocks.main(own);
      case "UnevenRows" -> UnevenRows.main(own);
      case "ColumnsAndObjects" -> ColumnsAndObjects.main(own);
      default -> throw new IllegalArgumentException(args[1]);
    }
  }
}
