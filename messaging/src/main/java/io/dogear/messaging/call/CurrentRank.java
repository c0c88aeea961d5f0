package io.dogear.messaging.call;

import io.dogear.messaging.ErrorClass;
import io.dogear.messaging.MpiErrorException;
import org.jspecify.annotations.Nullable;

/** The one rank that this JVM is. */
public final class CurrentRank {
  private static @Nullable Rank rank;
  private static @Nullable RankHost host;

  private CurrentRank() {}

  /** Makes this JVM a rank, before any of the program's code runs. */
  public static void install(Rank newRank, RankHost newHost) {
    rank = newRank;
    host = newHost;
  }

  /** This JVM's rank, or null if it is none. */
  public static @Nullable Rank installed() {
    return rank;
  }

  /** This JVM's rank. */
  public static Rank current() {
    return require(rank);
  }

  /** Whoever started this JVM's rank. */
  public static RankHost host() {
    return require(host);
  }

  private static <T> T require(@Nullable T installed) {
    if (installed == null) {
      throw new MpiErrorException(
          ErrorClass.OTHER, "this JVM is not a rank of a job: start it with 'dogear run'");
    }
    return installed;
  }
}
