package io.dogear.files.output;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import io.dogear.files.format.ByteRanges.ByteRange;
import io.dogear.files.output.OutputLedger.Written;
import io.dogear.store.disk.FileLayer;
import io.dogear.store.disk.FileStatus;
import io.dogear.store.disk.PrivateFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Gives each name in an output folder the job's output up to a mark.
 *
 * <p>A file that the job can show to be its own is truncated. Any other file is only renamed, and
 * the marked bytes are copied from whichever file still has them.
 */
final class OutputRestorer {
  private final FileLayer disk;
  private final OutputEdits edits;
  private final @Nullable OutputLedger ledger;
  private final boolean ownPast;
  private final boolean abandons;
  private final List<Path> otherFolders;
  private final Map<Path, Map<String, List<Path>>> listings = new HashMap<>();

  final List<String> movedAside = new ArrayList<>();
  final List<Path> cut = new ArrayList<>();
  final List<Path> lacking = new ArrayList<>();

  /**
   * Restores through these edits.
   *
   * @param ownPast whether the marks come from the run that the ledger describes
   * @param abandons whether old ranks may still have the files open, so that none may serve again
   * @param otherFolders where else the marked bytes may be
   */
  OutputRestorer(
      OutputEdits edits,
      @Nullable OutputLedger ledger,
      boolean ownPast,
      boolean abandons,
      List<Path> otherFolders) {
    this.abandons = abandons;
    this.disk = edits.disk;
    this.edits = edits;
    this.ledger = ledger;
    this.ownPast = ownPast;
    this.otherFolders = otherFolders;
  }

  /**
   * Restores one file, and returns what the ledger is to say of it.
   *
   * @param mark null to start the file anew
   */
  Written restore(Path file, @Nullable OutputMark mark) throws IOException {
    List<ByteRange> foreign = List.of();
    // A link to /dev/null, or a pipe, is the user's way to send the output elsewhere.
    if (!Files.exists(file) || Files.isRegularFile(file)) {
      Written known = ledger == null ? null : ledger.files().get(nameOf(file));
      Path own = mark == null || !ownPast ? null : findOwn(file, mark, known);
      if (own == null || mark == null) {
        startAnew(file, mark == null ? OutputMark.START : mark);
      } else {
        if (!own.equals(file)) {
          vacate(file);
          edits.move(own, file);
        }
        foreign = cutBack(file, mark.length(), foreignIn(file, known));
      }
      edits.expectAppends(file);
    }
    return new Written(OutputMark.statusOf(disk, file).inode(), null, foreign);
  }

  /** The file that the job wrote under this name, which another job may have moved aside. */
  private @Nullable Path findOwn(Path file, OutputMark mark, @Nullable Written known)
      throws IOException {
    if (ledger == null || known == null) {
      // The first release kept no ledger.
      return ledger == null && mark.origin() == null && mark.length() > 0 && mark.isIn(disk, file)
          ? file
          : null;
    }
    OutputMark end = known.end();
    for (Path version : versionsOf(file)) {
      if (OutputMark.statusOf(disk, version).inode() == known.inode()) {
        // To a copy of a job directory, that file is the original's.
        boolean own =
            !ledger.copied()
                && mark.isIn(disk, version)
                && (end == null || end.isIn(disk, version));
        return own ? version : null;
      }
    }
    // The inode is new if the file was copied along with the job directory.
    return ledger.copied() && mark.isIn(disk, file) && (end == null || end.isIn(disk, file))
        ? file
        : null;
  }

  private List<ByteRange> foreignIn(Path file, @Nullable Written known) throws IOException {
    List<ByteRange> foreign = new ArrayList<>();
    if (known != null) {
      long size = OutputMark.statusOf(disk, file).size();
      known.foreign().stream().filter(range -> range.to() <= size).forEach(foreign::add);
      OutputMark end = known.end();
      if (end != null && size > end.length()) {
        foreign.add(new ByteRange(end.length(), size));
      }
    }
    return foreign;
  }

  /** Removes the job's own bytes after an offset, and returns where the others' bytes then are. */
  private List<ByteRange> cutBack(Path file, long offset, List<ByteRange> foreign)
      throws IOException {
    List<ByteRange> spared = new ArrayList<>();
    List<ByteRange> moved = new ArrayList<>();
    long length = offset;
    for (ByteRange range : foreign) {
      if (range.from() < offset) {
        moved.add(range);
      } else {
        spared.add(range);
        moved.add(range.shifted(length - range.from()));
        length += range.length();
      }
    }
    if (length < OutputMark.statusOf(disk, file).size()) {
      edits.cut(file, offset, spared);
      cut.add(file);
    }
    if (abandons) {
      edits.replaceByCopy(file, length);
    }
    return moved;
  }

  private void startAnew(Path file, OutputMark mark) throws IOException {
    Path source = mark.length() == 0 ? null : findSource(file, mark);
    if (source == null && mark.length() > 0) {
      lacking.add(file);
    }
    if (source == null && isBlank(file) && !abandons) {
      return;
    }
    boolean inTheWay = source != null && Files.exists(file) && Files.isSameFile(source, file);
    Path aside = vacate(file);
    edits.create(file, inTheWay ? aside : source, mark.length());
  }

  /** Frees a name, and returns where its file went if that held anything. */
  private @Nullable Path vacate(Path file) throws IOException {
    if (isBlank(file) && !Files.isSymbolicLink(file)) {
      edits.deleteEmpty(file);
    } else if (Files.exists(file, NOFOLLOW_LINKS)) {
      Path aside = edits.moveAside(file);
      movedAside.add(file + " is now " + aside.getFileName());
      return aside;
    }
    return null;
  }

  /** Whether writing to a file, or deleting the file, can harm nobody. */
  private boolean isBlank(Path file) throws IOException {
    FileStatus status = Files.isWritable(file) ? disk.targetStatus(file) : null;
    return status != null && status.isFile() && status.size() == 0 && status.links() == 1;
  }

  private @Nullable Path findSource(Path file, OutputMark mark) throws IOException {
    Set<Path> candidates = new LinkedHashSet<>();
    OutputMark.Origin origin = mark.origin();
    if (origin != null) {
      candidates.addAll(versionsOf(origin.file()));
    }
    for (Path folder : otherFolders) {
      candidates.addAll(versionsOf(folder.resolve(nameOf(file))));
    }
    candidates.addAll(versionsOf(file));
    Path source = null;
    for (Path candidate : candidates) {
      if ((source == null || mark.wasMadeOn(disk, candidate)) && mark.isIn(disk, candidate)) {
        source = candidate;
      }
    }
    return source;
  }

  /** The file with this name, and those that were moved aside from it. */
  private List<Path> versionsOf(Path file) {
    return listings
        .computeIfAbsent(Objects.requireNonNull(file.getParent()), OutputRestorer::byFirstName)
        .getOrDefault(nameOf(file), List.of())
        .stream()
        .filter(Files::isRegularFile)
        .toList();
  }

  private static Map<String, List<Path>> byFirstName(Path folder) {
    Map<String, List<Path>> files = new HashMap<>();
    for (Path file : PrivateFiles.list(folder).stream().sorted().toList()) {
      String first = nameOf(file).replaceFirst("\\.\\d+$", "");
      files.computeIfAbsent(first, _ -> new ArrayList<>()).add(file);
    }
    return files;
  }

  static String nameOf(Path file) {
    return String.valueOf(file.getFileName());
  }
}
