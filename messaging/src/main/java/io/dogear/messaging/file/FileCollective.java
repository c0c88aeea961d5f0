package io.dogear.messaging.file;

import io.dogear.base.record.RecordReader;

/** The collective calls on a file, and the arguments of each that must be equal on all ranks. */
enum FileCollective {
  OPEN(1, "opens the file"),
  CLOSE(2, "closes the file"),
  SET_VIEW(3, "sets the view"),
  SET_SIZE(4, "sets the size"),
  PREALLOCATE(5, "preallocates"),
  SET_ATOMICITY(6, "sets the atomicity"),
  SEEK_SHARED(7, "moves the shared pointer"),
  SYNC(8, "calls sync"),
  READ(9, "reads collectively"),
  WRITE(10, "writes collectively"),
  READ_ORDERED(11, "reads in rank order"),
  WRITE_ORDERED(12, "writes in rank order");

  /** What messages carry and checkpoints store. */
  final int code;

  /** Words that continue "rank 2". */
  final String action;

  FileCollective(int code, String action) {
    this.code = code;
    this.action = action;
  }

  static FileCollective of(long code) {
    return values()[(int) code - 1];
  }

  static FileCollective load(RecordReader in) {
    int code = in.readInt();
    if (code < 1 || code > values().length) {
      throw in.malformed(code + " is not a collective on a file");
    }
    return of(code);
  }

  /** Says how the first or the second argument of a rank differs from that of rank 0. */
  String difference(int argument, long onRankZero, int rank, long onRank) {
    if (this == OPEN && argument == 1) {
      return "rank %d names another file than rank 0 does; to give each rank a file of its own, open it on MPI.COMM_SELF"
          .formatted(rank);
    }
    return "all ranks must give the same %s, but rank 0 gives %s and rank %d gives %s"
        .formatted(noun(argument), value(argument, onRankZero), rank, value(argument, onRank));
  }

  private String noun(int argument) {
    return switch (this) {
      case OPEN -> "access mode";
      case SET_VIEW -> argument == 0 ? "data representation" : "extent of the elementary type";
      case SEEK_SHARED -> argument == 0 ? "offset" : "origin";
      case SET_ATOMICITY -> "atomicity";
      default -> "size";
    };
  }

  private String value(int argument, long value) {
    if (this == OPEN) {
      return AccessMode.describe((int) value);
    } else if (this == SET_VIEW && argument == 0) {
      return value == 0 ? "native" : "external32";
    } else if (this == SEEK_SHARED && argument == 1) {
      return "SEEK_" + SeekOrigin.of((int) value);
    }
    return this == SET_ATOMICITY ? Boolean.toString(value != 0) : Long.toString(value);
  }
}
