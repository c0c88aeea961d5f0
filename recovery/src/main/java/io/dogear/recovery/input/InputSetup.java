package io.dogear.recovery.input;

import com.grack.nanojson.JsonObject;
import io.dogear.base.jdk.PosixDescriptors;
import io.dogear.recovery.control.AttemptFiles;
import io.dogear.recovery.control.ControlFile;
import io.dogear.recovery.control.ProcessId;
import java.io.FileDescriptor;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * What the supervisor tells rank 0 about an attempt's standard input.
 *
 * @param absent whether the attempt resumes without the input that the program has read
 * @param waiting whether some input had come when the attempt began
 * @param content where the input can be read again, or null if the rank may be on another host
 * @param gauge null if the rank's input is the file itself, or comes through a cluster launcher
 */
record InputSetup(
    boolean absent,
    boolean waiting,
    InputSource.@Nullable Content content,
    @Nullable InputGauge gauge) {

  /**
   * The position at which the program last waited for input. The file is there only if that is
   * needed.
   */
  static ControlFile requests(AttemptFiles files) {
    return new ControlFile(files.directory().resolve("input-requests"));
  }

  /** The path by which another process of this host can open one of this process's files. */
  static String pathOf(FileDescriptor file) {
    return "/proc/" + ProcessId.current().pid() + "/fd/" + PosixDescriptors.numberOf(file);
  }

  private static ControlFile fileOf(AttemptFiles files) {
    return new ControlFile(files.directory().resolve("input"));
  }

  void write(AttemptFiles files) throws IOException {
    JsonObject json = JsonObject.builder().value("absent", absent).value("waiting", waiting).done();
    if (content != null) {
      json.put("content", content.file());
      json.put("offset", content.offset());
    }
    if (gauge != null) {
      json.put("counts", gauge.counts());
      json.put("pipe", gauge.pipe());
    }
    fileOf(files).create(json);
  }

  static InputSetup read(AttemptFiles files) {
    JsonObject json = fileOf(files).read();
    if (json == null) {
      return new InputSetup(false, false, null, null);
    }
    return new InputSetup(
        json.getBoolean("absent"),
        json.getBoolean("waiting"),
        json.has("content")
            ? new InputSource.Content(json.getString("content"), json.getLong("offset"))
            : null,
        json.has("pipe") ? new InputGauge(json.getString("counts"), json.getString("pipe")) : null);
  }
}
