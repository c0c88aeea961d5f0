package io.dogear.recovery.supervisor;

import io.dogear.recovery.control.ControlFile;
import io.dogear.recovery.control.JobFiles;
import io.dogear.recovery.control.OperatorRequest;
import io.dogear.recovery.control.RequestProgress;
import io.dogear.store.disk.IoRetry;
import io.dogear.store.disk.PrivateFiles;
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

/** Takes up operators' {@link OperatorRequest}s, and answers them. */
final class OperatorMailbox {
  private final Path directory;
  private final String token;
  private final Set<Path> taken = new HashSet<>();
  private final Map<Path, RequestProgress> unsent = new HashMap<>();

  /** Throws away the requests that were meant for earlier supervisors. */
  OperatorMailbox(JobFiles job, String token) throws IOException {
    this.directory = job.requests();
    this.token = token;
    PrivateFiles.makeDirectories(directory);
    for (Path file : PrivateFiles.list(directory)) {
      PrivateFiles.remove(file);
    }
  }

  /** The requests that are new. */
  List<CheckpointRequest> collect() {
    List<Path> files = PrivateFiles.list(directory);
    taken.removeIf(file -> !files.contains(file) && Files.notExists(file));
    List<CheckpointRequest> requests = new ArrayList<>();
    for (Path file : files) {
      OperatorRequest request =
          taken.contains(file) ? null : OperatorRequest.read(new ControlFile(file));
      if (request != null && request.supervisor().equals(token)) {
        taken.add(file);
        requests.add(
            CheckpointRequest.fromOperator(
                request.name(), request.stop(), answer -> unsent.put(file, answer)));
      }
    }
    return requests;
  }

  /** Sends the answers. The status is shown first, so that it is never behind an answer. */
  void flush() {
    unsent.keySet().removeIf(this::send);
  }

  private boolean send(Path file) {
    try {
      // The job may be over before the next flush.
      IoRetry.run(
          () -> new ControlFile(file).write(Objects.requireNonNull(unsent.get(file)).toJson()));
      return true;
    } catch (IOException e) {
      return e instanceof NoSuchFileException;
    }
  }
}
