package io.dogear.image.jdk.agent;

import static java.util.Objects.requireNonNull;

import io.dogear.base.jdk.JdkInternals;
import io.dogear.image.jdk.hotspot.JdkMethods;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import jdk.jfr.FlightRecorder;
import jdk.jfr.Recording;
import jdk.jfr.RecordingState;

/**
 * Has Flight Recorder and JaCoCo write their files when the job stops. Both write as the JVM exits,
 * but a rank that stops at a checkpoint is killed, so that the program's shutdown hooks do not run.
 */
public final class ToolFiles {
  /** Set for a job whose ranks all have the same file for their recordings. */
  public static final String SHARED_RECORDING_PROPERTY = "dogear.recording.shared";

  private final Map<Path, Path> copies = new HashMap<>();

  /**
   * Gives each rank but the first a recording of its own: two JVMs' chunks in one file can't be
   * read.
   */
  public ToolFiles(int rank) {
    if (rank > 0 && Boolean.getBoolean(SHARED_RECORDING_PROPERTY)) {
      for (Recording recording : recordings()) {
        Path shared = recording.getDestination();
        try {
          if (shared != null) {
            recording.setDestination(withSuffix(shared, "-rank-" + rank));
          }
        } catch (IOException e) {
          throw new UncheckedIOException(e);
        }
      }
    }
  }

  /** Writes all that the tools have gathered so far. The JVM may still go on afterwards. */
  public void flush(long checkpoint) {
    try {
      Jacoco jacoco = JavaAgents.jacoco();
      if (jacoco != null) {
        jacoco.dump();
      }
      for (Recording recording : recordings()) {
        synchronized (
            JdkInternals.get(FlightRecorder.getFlightRecorder(), "internal", Object.class)) {
          flush(recording, checkpoint);
        }
      }
    } catch (IOException | RuntimeException e) {
      // The job's last checkpoint is worth more than a tool's file.
    }
  }

  private static List<Recording> recordings() {
    return JdkInternals.initialisedType("jdk.jfr.FlightRecorder") != null
            && FlightRecorder.isInitialized()
        ? FlightRecorder.getFlightRecorder().getRecordings()
        : List.of();
  }

  /**
   * The recorder appends to its file, so the recording forgets the chunks that are written here.
   */
  private void flush(Recording recording, long checkpoint) throws IOException {
    if (recording.getState() != RecordingState.RUNNING) {
      return;
    }
    Object running = JdkInternals.get(recording, "internal", Object.class);
    Class<?> type = running.getClass();
    if (recording.getDestination() == null && recording.getDumpOnExit()) {
      JdkMethods.call(
          type, "setDestination", running, JdkMethods.call(type, "makeDumpPath", running));
    }
    Path file = recording.getDestination();
    if (file == null) {
      return;
    }
    Object snapshot =
        requireNonNull(JdkMethods.call(type, "newSnapshotClone", running, "The job stops", null));
    try {
      JdkMethods.call(
          type, "dumpStopped", snapshot, JdkMethods.call(type, "getDestination", running));
      JdkMethods.call(type, "filter", running, Instant.now(), null, null);
    } finally {
      JdkMethods.call(type, "close", snapshot);
    }
    // The JVM that resumes the job empties the file, unless its name has the process's id.
    if (!String.valueOf(file.getFileName())
        .contains(Long.toString(ProcessHandle.current().pid()))) {
      Path copy = withSuffix(file, "-until-checkpoint-" + checkpoint);
      Path earlier = copies.put(file, Files.copy(file, copy, StandardCopyOption.REPLACE_EXISTING));
      if (earlier != null) {
        Files.deleteIfExists(earlier);
      }
    }
  }

  private static Path withSuffix(Path file, String suffix) {
    return file.resolveSibling(
        String.valueOf(file.getFileName()).replaceFirst("(\\.jfr)?$", suffix + "$1"));
  }
}
