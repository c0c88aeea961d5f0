package io.dogear.files.journal;

/** How a file is opened. */
public enum OpenMode {
  READ,
  /** For writing at positions, without truncating. */
  UPDATE,
  APPEND,
  /** For writing, after truncating to nothing. */
  REPLACE
}
