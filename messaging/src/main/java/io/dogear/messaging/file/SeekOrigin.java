package io.dogear.messaging.file;

import io.dogear.messaging.ErrorClass;
import io.dogear.messaging.MpiErrorException;

/** What a seek counts from. */
enum SeekOrigin {
  SET,
  CUR,
  END;

  /** The origin for the value of an {@code MPI.SEEK_} constant. */
  static SeekOrigin of(int whence) {
    return switch (whence) {
      case 600 -> SET;
      case 602 -> CUR;
      case 604 -> END;
      default ->
          throw new MpiErrorException(
              ErrorClass.ARG, whence + " is not MPI.SEEK_SET, MPI.SEEK_CUR or MPI.SEEK_END");
    };
  }
}
