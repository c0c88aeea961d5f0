package io.dogear.messaging.dialect;

import java.util.List;

/** What a program's {@code main} expects in its arguments. The launchers of the dialects differ. */
public enum ArgumentConvention {
  /** Only the user's arguments, as under mpiJava 1.2 and Open MPI. */
  PLAIN,

  /**
   * Three of the launcher's first, as under MPJ Express, so the user's start at {@code args[3]}.
   */
  MPJ;

  /** How many arguments MPJ Express puts first. */
  static final int MPJ_COUNT = 3;

  /** What the launcher puts before the user's arguments. */
  public List<String> launcherArguments(int rank, int size) {
    return this == MPJ
        ? List.of(Integer.toString(rank), Integer.toString(size), "smpdev")
        : List.of();
  }
}
