package io.dogear.recovery.control;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.grack.nanojson.JsonObject;
import com.grack.nanojson.JsonParser;
import com.grack.nanojson.JsonParserException;
import com.grack.nanojson.JsonWriter;
import io.dogear.store.disk.InPlaceFile;
import io.dogear.store.disk.IoRetry;
import io.dogear.store.disk.LocalFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** A JSON object in an {@link InPlaceFile}, for one writer at a time and any readers. */
public record ControlFile(Path file) {

  /** Makes the file if need be, with room for a value of this size. */
  public void reserve(int bytes) throws IOException {
    IoRetry.run(() -> reserveOnce(bytes));
  }

  /** One try of {@link #reserve}. */
  public void reserveOnce(int bytes) throws IOException {
    contents().reserve(bytes);
  }

  public void create(JsonObject value) throws IOException {
    IoRetry.run(
        () -> {
          reserveOnce(1024);
          write(value);
        });
  }

  /**
   * Replaces the value.
   *
   * @throws java.nio.file.NoSuchFileException if the file has been removed; it is never made again
   *     here
   */
  public void write(JsonObject value) throws IOException {
    contents().write(JsonWriter.string(value).getBytes(UTF_8));
  }

  /**
   * The value, or null if there is no such file or it holds no whole value just now.
   *
   * @throws UncheckedIOException if the file can't be read, even after retries
   */
  public @Nullable JsonObject read() {
    try {
      return IoRetry.<@Nullable JsonObject>call(this::readOnce);
    } catch (IOException e) {
      throw new UncheckedIOException("cannot read " + file + ": " + e, e);
    }
  }

  /** As {@link #read}, but gives null at once for any fault. For a caller that will look again. */
  public @Nullable JsonObject poll() {
    try {
      return readOnce();
    } catch (IOException e) {
      return null;
    }
  }

  /** As {@link #read}, but waits out a write that is under way. */
  public @Nullable JsonObject readSettled() {
    JsonObject value = read();
    for (int tries = 0; value == null && tries < 20 && !Files.notExists(file); tries++) {
      LockSupport.parkNanos(5_000_000);
      value = read();
    }
    return value;
  }

  private @Nullable JsonObject readOnce() throws IOException {
    byte[] text = contents().read();
    try {
      return text == null ? null : JsonParser.object().from(new String(text, UTF_8));
    } catch (JsonParserException e) {
      return null;
    }
  }

  private InPlaceFile contents() {
    return new InPlaceFile(LocalFiles.INSTANCE, file);
  }
}
