package io.dogear.store.disk;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;

/** Finds in {@code /proc} which other processes keep a file open for writing. */
final class WritingProcesses {
  private static final int OWNER_MAY_WRITE = 0200;

  /** A process that only appends a line has closed the file after this long. */
  private static final long SECOND_LOOK_NANOS = 200_000_000;

  private WritingProcesses() {}

  /** This process and its ancestors do not count: they may send their output to the same file. */
  static Map<Path, Long> of(Set<Path> files) throws IOException {
    Map<Path, Long> first = files.isEmpty() ? Map.of() : look(files);
    if (first.isEmpty()) {
      return first;
    }
    LockSupport.parkNanos(SECOND_LOOK_NANOS);
    Map<Path, Long> second = look(files);
    second.entrySet().retainAll(first.entrySet());
    return second;
  }

  private static Map<Path, Long> look(Set<Path> files) throws IOException {
    Set<String> waiting = new HashSet<>();
    for (Optional<ProcessHandle> process = Optional.of(ProcessHandle.current());
        process.isPresent();
        process = process.get().parent()) {
      waiting.add(Long.toString(process.get().pid()));
    }
    Map<Path, Long> writers = new HashMap<>();
    for (String id : LocalFiles.INSTANCE.list(Path.of("/proc"))) {
      Path descriptors = Path.of("/proc", id, "fd");
      String[] numbers =
          Character.isDigit(id.charAt(0)) && !waiting.contains(id)
              ? descriptors.toFile().list()
              : null;
      for (String number : numbers == null ? new String[0] : numbers) {
        try {
          Path link = descriptors.resolve(number);
          Path file = Files.readSymbolicLink(link);
          if (files.contains(file)
              && ((int) Files.getAttribute(link, "unix:mode", NOFOLLOW_LINKS) & OWNER_MAY_WRITE)
                  != 0) {
            writers.put(file, Long.parseLong(id));
          }
        } catch (IOException e) {
          // The descriptor has just been closed, or the process is another user's.
        }
      }
    }
    return writers;
  }
}
