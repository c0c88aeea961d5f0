package io.dogear.files.journal;

import io.dogear.files.format.FileName;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** A file that the program has opened for writing: one open file description of the kernel's. */
public final class ProgramOutput {
  final boolean appends;
  FileName name;

  /** Reaches the file whatever happens to its name, as {@code /proc/self/fd/N} does. */
  Path via;

  /** What the present segment knows of the file; null before the first change. */
  @Nullable JournalledFile file;

  /** Whether the file has no name, and is not kept by the journal either. */
  boolean nameless;

  /** Whether the file is only lent in case a child writes to it, so that it stays an input. */
  boolean precautionary;

  /** Whether the open truncates or creates the file. */
  boolean startsEmpty;

  /** Where the last write at a position ended, or -1. */
  long end = -1;

  /** The record that {@link UsedFiles} last found for a name, to save a lookup for each write. */
  @Nullable UsedFile used;

  @Nullable FileName usedName;
  long usedGeneration;

  ProgramOutput(FileName name, boolean appends) {
    this.name = name;
    this.appends = appends;
    this.via = name.real();
  }

  public FileName name() {
    return name;
  }

  public boolean appends() {
    return appends;
  }
}
