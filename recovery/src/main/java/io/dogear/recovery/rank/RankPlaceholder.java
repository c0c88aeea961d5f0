package io.dogear.recovery.rank;

/**
 * The text in a user's JVM option that stands for the rank's number.
 *
 * <p>The launcher fills it in, except in a system property, where the rank does. So all ranks have
 * the same {@code -D} options, and a restart can compare and keep those as it does any others.
 */
public final class RankPlaceholder {
  /** What the user types. */
  public static final String TEXT = "{rank}";

  private RankPlaceholder() {}

  /** One word of a rank's command, with this in place of the placeholder if that is due now. */
  public static String fillOption(String option, String number) {
    // The JVM opens its management ports before any code of the rank runs.
    boolean isLeftToRank = option.startsWith("-D") && !option.startsWith("-Dcom.sun.management.");
    return isLeftToRank ? option : option.replace(TEXT, number);
  }

  static void fillProperties(int rank) {
    for (String name : System.getProperties().stringPropertyNames()) {
      String value = System.getProperty(name);
      if (value.contains(TEXT)) {
        System.setProperty(name, value.replace(TEXT, Integer.toString(rank)));
      }
    }
  }
}
