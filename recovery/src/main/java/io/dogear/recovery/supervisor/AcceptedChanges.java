package io.dogear.recovery.supervisor;

import io.dogear.image.change.Change;
import io.dogear.store.disk.IoRetry;
import io.dogear.store.disk.PrivateFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.*;

/**
 * The changes that the user has accepted for this run of a job. Until the next checkpoint commits,
 * every restart meets those changes again, and does not ask a second time.
 */
record AcceptedChanges(Path file) {
  /** Those of the changes that have not been accepted yet. */
  List<Change> unknownAmong(List<Change> changes) {
    Set<String> known = changes.isEmpty() ? Set.of() : read();
    return changes.stream().filter(change -> !known.contains(change.identity())).toList();
  }

  void add(List<Change> changes) throws IOException {
    Set<String> all = read();
    changes.forEach(change -> all.add(change.identity()));
    PrivateFiles.makeDirectories(Objects.requireNonNull(file.getParent()));
    IoRetry.run(() -> Files.write(file, all));
  }

  void forget() {
    PrivateFiles.remove(file);
  }

  private Set<String> read() {
    try {
      return new TreeSet<>(Files.readAllLines(file, StandardCharsets.ISO_8859_1));
    } catch (NoSuchFileException none) {
      return new TreeSet<>();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
