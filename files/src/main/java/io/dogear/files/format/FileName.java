package io.dogear.files.format;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A file's real path, and how the path depends on the working directory.
 *
 * @param relative the path from the working directory, or "" if the file does not belong to it
 * @param namedAbsolutely whether the program gave an absolute path
 */
public record FileName(Path real, String relative, boolean namedAbsolutely) {
  /** The name of a file that stays where it is when the project moves. */
  public static FileName fixed(Path real) {
    return new FileName(real, "", true);
  }

  /** The name of the file that the program's path has led to. */
  public static FileName of(Path workingDirectory, Path given, Path real) {
    if (real.startsWith(workingDirectory)
        || (!given.isAbsolute() && real.equals(workingDirectory.resolve(given).normalize()))) {
      return new FileName(real, workingDirectory.relativize(real).toString(), given.isAbsolute());
    }
    // A symbolic link leads out of the working directory, and may lead elsewhere in another.
    return given.isAbsolute() ? fixed(real) : new FileName(real, given.toString(), false);
  }

  static FileName read(FileRecord row, int index) {
    return new FileName(row.path(index), row.text(index + 1), !row.text(index + 2).equals("r"));
  }

  /** Three texts for this name, and then any others. */
  List<String> texts(String... more) {
    List<String> texts = new ArrayList<>();
    Collections.addAll(texts, real.toString(), relative, namedAbsolutely ? "a" : "r");
    Collections.addAll(texts, more);
    return texts;
  }

  /** The name of something under this directory; an empty path gives this name itself. */
  public FileName resolve(Path below) {
    if (below.toString().isEmpty()) {
      return this;
    }
    return new FileName(
        real.resolve(below),
        relative.isEmpty() ? "" : Path.of(relative).resolve(below).toString(),
        namedAbsolutely);
  }

  /** As {@link #equals}, which takes long to link for a record. */
  public boolean isSameAs(@Nullable FileName other) {
    return other != null
        && real.equals(other.real)
        && relative.equals(other.relative)
        && namedAbsolutely == other.namedAbsolutely;
  }

  /** The same name, for a file that is now at another real path. */
  public FileName at(Path path) {
    return new FileName(path, relative, namedAbsolutely);
  }
}
