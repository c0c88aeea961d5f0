package io.dogear.recovery.control;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.grack.nanojson.JsonObject;
import com.grack.nanojson.JsonParser;
import com.grack.nanojson.JsonParserException;
import com.grack.nanojson.JsonWriter;
import io.dogear.store.IoRetry;
import java.io.FileInputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.concurrent.locks.LockSupport;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * A file that holds the latest value of something, for one writer at a time and any readers.
 *
 * <p>Its space is taken when it is made and it is overwritten in place, so a job can still report
 * that its disk is full. Every access opens the file anew, which is when NFS revalidates its cache.
 * The layout is a length, a CRC32C and that many bytes of JSON; a read that overlaps a write fails
 * the checksum.
 */
public record ControlFile(Path file) {
  private static final int HEADER_BYTES = 8;

  /** Makes the file if need be, with room for a value of this size. */
  public void reserve(int bytes) throws IOException {
    IoRetry.run(() -> reserveOnce(bytes));
  }

  /** One try of {@link #reserve}. */
  public void reserveOnce(int bytes) throws IOException {
    try (FileChannel channel = PrivateFiles.open(file, StandardOpenOption.APPEND)) {
      ByteBuffer zeros = ByteBuffer.allocate((int) Math.max(0, bytes - channel.size()));
      while (zeros.hasRemaining()) {
        channel.write(zeros);
      }
    }
  }

  /** Makes the file, with its first value. */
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
    byte[] text = JsonWriter.string(value).getBytes(UTF_8);
    ByteBuffer bytes = buffer(HEADER_BYTES + text.length);
    bytes.putInt(text.length).putInt(checksum(text)).put(text).flip();
    try (FileChannel channel = FileChannel.open(file, StandardOpenOption.WRITE)) {
      while (bytes.hasRemaining()) {
        channel.write(bytes);
      }
    }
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
    try (InputStream in = new FileInputStream(file.toFile())) {
      ByteBuffer header = buffer(HEADER_BYTES).put(0, in.readNBytes(HEADER_BYTES));
      // readNBytes allocates as bytes arrive, so a damaged length costs no memory.
      byte[] text = in.readNBytes(Math.max(0, header.getInt()));
      return text.length > 0 && checksum(text) == header.getInt()
          ? JsonParser.object().from(new String(text, UTF_8))
          : null;
    } catch (FileNotFoundException e) {
      // This is thrown for every failure to open.
      BasicFileAttributes attributes = IoRetry.statOnce(file);
      if (attributes == null || !attributes.isRegularFile()) {
        return null;
      }
      throw e;
    } catch (JsonParserException e) {
      return null;
    }
  }

  private static ByteBuffer buffer(int bytes) {
    return ByteBuffer.allocate(bytes).order(ByteOrder.LITTLE_ENDIAN);
  }

  private static int checksum(byte[] bytes) {
    CRC32C crc = new CRC32C();
    crc.update(bytes);
    return (int) crc.getValue();
  }
}
