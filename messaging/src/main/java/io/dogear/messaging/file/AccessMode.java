package io.dogear.messaging.file;

import io.dogear.messaging.ErrorClass;
import io.dogear.messaging.MpiErrorException;
import java.nio.file.StandardOpenOption;
import java.util.EnumSet;
import java.util.Set;
import java.util.StringJoiner;

/**
 * The flags with which a file is opened. Their bits are those of the {@code MPI.MODE_} constants.
 */
enum AccessMode {
  CREATE(1),
  RDONLY(2),
  WRONLY(4),
  RDWR(8),
  DELETE_ON_CLOSE(16),
  UNIQUE_OPEN(32),
  EXCL(64),
  APPEND(128),
  SEQUENTIAL(256);

  private static final int ALL = 511;

  private final int bit;

  AccessMode(int bit) {
    this.bit = bit;
  }

  boolean isIn(int mode) {
    return (mode & bit) != 0;
  }

  /** Refuses a sum of flags that the standard forbids. */
  static void check(int mode) {
    if ((mode & ~ALL) != 0) {
      throw refusal(mode, "is not a sum of the MPI.MODE_ constants for files");
    } else if (Integer.bitCount(mode & (RDONLY.bit | WRONLY.bit | RDWR.bit)) != 1) {
      throw refusal(mode, "must have exactly one of MODE_RDONLY, MODE_WRONLY and MODE_RDWR");
    } else if (RDONLY.isIn(mode) && (CREATE.isIn(mode) || EXCL.isIn(mode))) {
      throw refusal(mode, "can't create a file for reading only");
    } else if (RDWR.isIn(mode) && SEQUENTIAL.isIn(mode)) {
      throw refusal(mode, "can't both read and write a sequential file");
    }
  }

  private static MpiErrorException refusal(int mode, String why) {
    return new MpiErrorException(ErrorClass.AMODE, "the access mode " + describe(mode) + " " + why);
  }

  /** The options with which a rank opens the file. Only the first rank to open may create it. */
  static Set<StandardOpenOption> options(int mode, boolean first) {
    Set<StandardOpenOption> options = EnumSet.noneOf(StandardOpenOption.class);
    if (!WRONLY.isIn(mode)) {
      options.add(StandardOpenOption.READ);
    }
    if (!RDONLY.isIn(mode)) {
      options.add(StandardOpenOption.WRITE);
    }
    if (first && CREATE.isIn(mode)) {
      options.add(EXCL.isIn(mode) ? StandardOpenOption.CREATE_NEW : StandardOpenOption.CREATE);
    }
    return options;
  }

  /** A mode as a program would write it. */
  static String describe(int mode) {
    if (mode == 0 || (mode & ~ALL) != 0) {
      return Integer.toString(mode);
    }
    StringJoiner text = new StringJoiner(" | ");
    for (AccessMode flag : values()) {
      if (flag.isIn(mode)) {
        text.add("MODE_" + flag);
      }
    }
    return text.toString();
  }
}
