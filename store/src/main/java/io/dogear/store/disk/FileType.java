package io.dogear.store.disk;

import io.dogear.base.failure.DamagedDataException;

/** What a name in a directory stands for. */
public enum FileType {
  FILE('f'),
  DIRECTORY('d'),
  SYMBOLIC_LINK('l'),
  /** A device, a pipe or a socket. */
  SPECIAL('s');

  public final char letter;

  FileType(char letter) {
    this.letter = letter;
  }

  public static FileType of(long letter) {
    for (FileType type : values()) {
      if (type.letter == letter) {
        return type;
      }
    }
    throw new DamagedDataException(letter + " is no type of file");
  }
}
