package io.dogear.files.format;

import io.dogear.base.failure.DamagedDataException;

/** How a program depends on a path at a checkpoint. */
public enum FileUse {
  /** The file is open for reading. */
  READING('r'),
  /** The file is open for reading, on a disk that only its rank can see and check. */
  READING_LOCALLY('l'),
  /** The file is open for writing at a position. */
  WRITING('w'),
  /** The file is open for appending. */
  APPENDING('p'),
  /** The file was read and closed. It may be removed, but not changed. */
  READ('i'),
  /** The file was appended to and closed. Others may append to it too. */
  APPENDED('a'),
  /** The file was written and closed. It may be moved away, but not changed. */
  WRITTEN('o'),
  /** The file was written and closed, and is temporary or has been read back, so it must stay. */
  SCRATCH('s'),
  /** The program made this directory, or made sure that it exists. */
  DIRECTORY('d'),
  /** The program made this symbolic link. */
  LINKED('k'),
  /** The program has opened a file through this symbolic link. */
  FOLLOWED('v'),
  /** The rank removed or renamed what was here, perhaps after other ranks had cut. */
  REMOVED('x'),
  /**
   * The rank removed one of a file's hard links, perhaps after writing through that link. The stamp
   * describes the file that the journal has kept, and serves only to check the file's other names.
   */
  UNLINKED('u');

  final char letter;

  FileUse(char letter) {
    this.letter = letter;
  }

  static FileUse of(char letter) {
    for (FileUse use : values()) {
      if (use.letter == letter) {
        return use;
      }
    }
    throw new DamagedDataException("'" + letter + "' is no use of a file");
  }

  public boolean isInput() {
    return this == READING || this == READING_LOCALLY || this == READ;
  }

  /** Whether the subject is a regular file that the program has written. */
  public boolean isOutput() {
    return appends() || this == WRITING || this == WRITTEN || this == SCRATCH;
  }

  public boolean isLink() {
    return this == LINKED || this == FOLLOWED;
  }

  public boolean isOpen() {
    return this == READING || this == READING_LOCALLY || this == WRITING || this == APPENDING;
  }

  public boolean appends() {
    return this == APPENDING || this == APPENDED;
  }
}
