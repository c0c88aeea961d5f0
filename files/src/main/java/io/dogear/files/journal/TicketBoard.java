package io.dogear.files.journal;

import io.dogear.store.disk.FileLayer;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * The highest time that any rank has published, kept as the names of empty files in one directory.
 * That needs no lock, and a listing is fresh even on NFS. Each rank that publishes a time removes a
 * few lower ones, so the directory stays short.
 */
final class TicketBoard {
  private static final int REMOVALS_PER_TICKET = 3;

  /** A longer listing may take several reads, and miss both a ticket and its replacement. */
  private static final int ONE_READ_NAMES = 64;

  private final FileLayer disk;
  private final Path directory;
  private final List<String> seen = new ArrayList<>();

  TicketBoard(FileLayer disk, Path directory) {
    this.disk = disk;
    this.directory = directory;
  }

  /** The highest time so far, or 0. */
  long highest() throws IOException {
    seen.clear();
    seen.addAll(disk.list(directory));
    if (seen.size() > ONE_READ_NAMES) {
      seen.addAll(disk.list(directory));
    }
    // NFS gives a removed file that is still open a name of its own.
    seen.removeIf(name -> !Character.isDigit(name.charAt(0)));
    return seen.stream().mapToLong(Long::parseLong).max().orElse(0);
  }

  /** Publishes a time that is above the last result of {@link #highest}. */
  void publish(long time) throws IOException {
    Path ticket = directory.resolve(Long.toString(time));
    try {
      disk.create(ticket, new byte[0], false);
    } catch (NoSuchFileException e) {
      disk.makeDirectories(directory, FileLayer.PRIVATE_DIRECTORY);
      publish(time);
      return;
    } catch (FileAlreadyExistsException e) {
      // Another rank is making a change at this very moment, so the two need no order.
    }
    for (int i = 0; i < REMOVALS_PER_TICKET && !seen.isEmpty(); i++) {
      // Ranks that publish together should not all remove the same names.
      disk.delete(directory.resolve(seen.remove(Math.floorMod(time, seen.size()))));
    }
  }
}
