package io.dogear.messaging.file;

import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The hints that Dogear acts on. A collective access follows those of rank 0.
 *
 * @param stripeBytes the most that one request to the file system moves
 * @param aggregators the most ranks that make the requests of a collective access
 */
public record FileHints(int stripeBytes, int aggregators) {
  /** The standard's key for {@link #stripeBytes}. */
  public static final String BUFFER_SIZE = "cb_buffer_size";

  /** The standard's key for {@link #aggregators}. */
  public static final String NODES = "cb_nodes";

  static final FileHints DEFAULT = new FileHints(4 << 20, Integer.MAX_VALUE);

  /** Keeps a message about one stripe, with the longest list of pieces, within an array. */
  private static final int MAX_STRIPE_BYTES = 64 << 20;

  /** Reads the hints by their keys. A hint that is not a positive number is ignored. */
  public static FileHints of(Function<String, @Nullable String> hints) {
    return new FileHints(
        number(hints.apply(BUFFER_SIZE), DEFAULT.stripeBytes, MAX_STRIPE_BYTES),
        number(hints.apply(NODES), DEFAULT.aggregators, Integer.MAX_VALUE));
  }

  private static int number(@Nullable String text, int otherwise, int most) {
    return text != null && text.strip().matches("0*[1-9][0-9]{0,17}")
        ? Math.clamp(Long.parseLong(text.strip()), 1, most)
        : otherwise;
  }
}
