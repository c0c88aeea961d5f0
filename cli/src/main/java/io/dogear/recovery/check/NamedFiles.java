package io.dogear.recovery.check;

import static java.nio.file.StandardCopyOption.COPY_ATTRIBUTES;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * The program's files that a check compares. Every run finds them as the first did, so that none
 * passes on what an earlier one wrote.
 */
final class NamedFiles {
  private final List<Path> files;
  private final Path originals;
  private final Map<Path, Object> changeTimes = new HashMap<>();
  private List<Path> withheld = List.of();

  /** Keeps a copy of each file that exists, in a new directory. */
  NamedFiles(List<Path> files, Path originals) throws IOException {
    this.files = files;
    this.originals = originals;
    copyTo(originals);
  }

  List<Path> paths() {
    return files;
  }

  /** Whether an existing file is a named file, under whatever name. */
  boolean include(Path other) throws IOException {
    for (Path file : files) {
      if (Files.exists(file) && Files.isSameFile(file, other)) {
        return true;
      }
    }
    return false;
  }

  /** Where {@link #copyTo} puts a file. */
  Path copyIn(Path directory, Path file) {
    return directory.resolve(Integer.toString(files.indexOf(file)));
  }

  void copyTo(Path directory) throws IOException {
    Files.createDirectories(directory);
    for (Path file : files) {
      if (Files.exists(file)) {
        Files.copy(file, copyIn(directory, file), COPY_ATTRIBUTES);
      }
    }
  }

  /** The files that are missing, or that nothing has touched since {@link #prepare}. */
  List<Path> unwritten() throws IOException {
    List<Path> found = new ArrayList<>();
    for (Path file : files) {
      if (!Files.exists(file) || changeTime(file).equals(changeTimes.get(file))) {
        found.add(file);
      }
    }
    return found;
  }

  /** The files that match their originals, and so would pass even if a run left them alone. */
  List<Path> likeTheirOriginals(List<Pattern> ignored) throws IOException {
    List<Path> found = new ArrayList<>();
    for (Path file : files) {
      if (FileDifference.between(copyIn(originals, file), file, ignored) == null) {
        found.add(file);
      }
    }
    return found;
  }

  /** Has later runs start without exactly these files. */
  void withhold(List<Path> some) {
    withheld = some;
  }

  /** Puts the files into the state in which a run is to find them. */
  void prepare() throws IOException {
    changeTimes.clear();
    for (Path file : files) {
      if (withheld.contains(file) || !Files.exists(copyIn(originals, file))) {
        remove(file);
      } else {
        restore(file);
        changeTimes.put(file, changeTime(file));
      }
    }
  }

  /** Puts the files back as they were before the first run. */
  void putBack() throws IOException {
    withhold(List.of());
    prepare();
  }

  private void restore(Path file) throws IOException {
    Path original = copyIn(originals, file);
    Path place = behindLinks(file);
    if (!Files.exists(place)) {
      Files.createDirectories(place.resolveSibling(""));
      Files.copy(original, place, COPY_ATTRIBUTES);
    } else if (Files.mismatch(original, place) >= 0) {
      // In place, so that its other names and its owner stay.
      try (OutputStream out = Files.newOutputStream(place)) {
        Files.copy(original, out);
      }
    }
    try {
      // A stopped job that has used the file may resume only if this is the same too.
      Files.setLastModifiedTime(place, Files.getLastModifiedTime(original));
    } catch (FileSystemException anotherUsers) {
      // Only its owner may set that.
    }
  }

  private static void remove(Path file) throws IOException {
    if (Files.exists(file)) {
      Files.delete(file.toRealPath());
    }
  }

  /** Where a write to this path goes, even if nothing is there yet. */
  private static Path behindLinks(Path file) throws IOException {
    Path place = file;
    while (Files.isSymbolicLink(place)) {
      place = place.resolveSibling(Files.readSymbolicLink(place));
    }
    return place;
  }

  private static Object changeTime(Path file) throws IOException {
    return Files.getAttribute(file, "unix:ctime");
  }
}
