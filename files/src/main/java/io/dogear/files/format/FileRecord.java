package io.dogear.files.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dogear.base.encoding.Decoder;
import io.dogear.base.encoding.Framing;
import io.dogear.base.failure.DamagedDataException;
import io.dogear.store.disk.FileLayer;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A row, which is the unit of everything that is stored about files: a letter, some numbers and
 * some texts. Each row is one frame of {@link Framing#LOG}, with this body:
 *
 * <pre>
 * u8 format | u8 kind | u8 n | n * i64 | UTF-8 texts with a NUL between them
 * </pre>
 */
public final class FileRecord {
  private static final int FORMAT = 2;
  private static final String WHAT = "a record of a file";

  public final char kind;
  final int format;
  final List<String> texts;
  final long[] numbers;

  public FileRecord(char kind, long... numbers) {
    this(kind, List.of(), numbers);
  }

  public FileRecord(char kind, Path path, long... numbers) {
    this(kind, List.of(path.toString()), numbers);
  }

  /** A row whose texts hold no NUL. */
  public FileRecord(char kind, List<String> texts, long... numbers) {
    this(FORMAT, kind, texts, numbers);
  }

  private FileRecord(int format, char kind, List<String> texts, long[] numbers) {
    this.format = format;
    this.kind = kind;
    this.texts = texts;
    this.numbers = numbers;
  }

  public static long flag(boolean value) {
    return value ? 1 : 0;
  }

  public boolean isFormat1() {
    return format == 1;
  }

  public int count() {
    return numbers.length;
  }

  public long number(int index) {
    if (index >= numbers.length) {
      throw new DamagedDataException("a record of a file is too short");
    }
    return numbers[index];
  }

  public boolean isSet(int index) {
    return number(index) != 0;
  }

  /** One of the texts, or "" if there are fewer. */
  public String text(int index) {
    return index < texts.size() ? texts.get(index) : "";
  }

  public Path path(int index) {
    return Path.of(text(index));
  }

  public byte[] encode() {
    return new RowBuffer().add(this).toBytes();
  }

  /** The rows as they are stored, one after another. */
  public static byte[] encode(List<FileRecord> rows) {
    RowBuffer all = new RowBuffer();
    for (FileRecord row : rows) {
      all.add(row);
    }
    return all.toBytes();
  }

  /**
   * Reads all whole rows. A kill can leave the last one unfinished, and the change that it
   * describes was then never made.
   */
  public static List<FileRecord> decode(byte[] bytes) {
    List<FileRecord> rows = new ArrayList<>();
    ByteBuffer in = ByteBuffer.wrap(bytes);
    for (FileRecord row; (row = next(in)) != null; ) {
      rows.add(row);
    }
    return rows;
  }

  /** All whole rows of a file; none if there is no such file. */
  public static List<FileRecord> readAll(FileLayer disk, Path file) throws IOException {
    byte[] bytes = disk.readAll(file);
    return decode(bytes == null ? new byte[0] : bytes);
  }

  /** Reads a row, or gives null if the buffer ends before the row does. */
  static @Nullable FileRecord next(ByteBuffer in) {
    byte[] bytes = Framing.LOG.unwrap(in, WHAT);
    if (bytes == null) {
      return null;
    }
    Decoder body = new Decoder(bytes, WHAT);
    int format = body.getByte();
    body.require(format >= 1 && format <= FORMAT, "it is in no format up to " + FORMAT);
    char kind = (char) body.getByte();
    long[] numbers = new long[body.getByte()];
    for (int i = 0; i < numbers.length; i++) {
      numbers[i] = body.getLong();
    }
    String texts = new String(body.getRest(), UTF_8);
    return new FileRecord(format, kind, List.of(texts.split("\0", -1)), numbers);
  }
}
