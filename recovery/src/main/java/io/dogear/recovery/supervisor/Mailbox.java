package io.dogear.recovery.supervisor;

import io.dogear.ckpt.store.IoRetry;
import io.dogear.recovery.control.Answer;
import io.dogear.recovery.control.JobFiles;
import io.dogear.recovery.control.PrivateFiles;
import io.dogear.recovery.control.Request;
import io.dogear.recovery.control.Slot;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** Takes up operators' {@link Request}s, and answers them. */
final class Mailbox {
  private final Path directory;
  private final String token;
  private final Set<Path> taken = new HashSet<>();
  private final Map<Path, Answer> unsent = new HashMap<>();

  /** Throws away the requests that were meant for earlier supervisors. */
  Mailbox(JobFiles job, String token) throws IOException {
    this.directory = job.requests();
    this.token = token;
    PrivateFiles.makeDirectories(directory);
    for (Path file : PrivateFiles.list(directory)) {
      PrivateFiles.remove(file);
    }
  }

  /** The requests that are new. */
  List<Wish> collect() {
    List<Path> files = PrivateFiles.list(directory);
    taken.removeIf(file -> !files.contains(file) && Files.notExists(file));
    List<Wish> wishes = new ArrayList<>();
    for (Path file : files) {
      Request request = taken.contains(file) ? null : Request.read(new Slot(file));
      if (request != null && request.supervisor().equals(token)) {
        taken.add(file);
        wishes.add(
            Wish.lasting(request.name(), request.stop(), answer -> unsent.put(file, answer)));
      }
    }
    return wishes;
  }

  /** Sends the answers. The status is shown first, so that it is never behind an answer. */
  void flush() {
    unsent.keySet().removeIf(this::send);
  }

  private boolean send(Path file) {
    try {
      // The job may be over before the next flush.
      IoRetry.run(() -> new Slot(file).write(Objects.requireNonNull(unsent.get(file)).toJson()));
      return true;
    } catch (IOException e) {
      return e instanceof NoSuchFileException;
    }
  }
}
