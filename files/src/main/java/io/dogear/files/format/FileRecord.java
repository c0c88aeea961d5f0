package io.dogear.files.format;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.dogear.base.failure.DamagedDataException;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * The one record of everything that is stored about files: a letter, some numbers and some texts.
 *
 * <pre>
 * row:  u32 size | u32 ~size | u32 CRC-32C of body | body
 * body: u8 format | u8 kind | u8 n | n * i64 | UTF-8 texts with a NUL between them
 * </pre>
 */
public final class FileRecord {
  private static final byte FORMAT = 2;
  private static final int HEADER_BYTES = 12;
  private static final int BODY_MIN_BYTES = 3;

  public final char kind;
  private final byte format;
  private final List<String> texts;
  private final long[] numbers;

  /** A row with no text. */
  public FileRecord(char kind, long... numbers) {
    this(kind, List.of(), numbers);
  }

  /** A row whose texts hold no NUL. */
  public FileRecord(char kind, List<String> texts, long... numbers) {
    this(FORMAT, kind, texts, numbers);
  }

  private FileRecord(byte format, char kind, List<String> texts, long[] numbers) {
    this.format = format;
    this.kind = kind;
    this.texts = texts;
    this.numbers = numbers;
  }

  /** How a boolean is stored. */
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

  /** The row as it is stored. */
  public byte[] encode() {
    byte[] text = texts.isEmpty() ? new byte[0] : String.join("\0", texts).getBytes(UTF_8);
    int size = BODY_MIN_BYTES + Long.BYTES * numbers.length + text.length;
    ByteBuffer out = ByteBuffer.allocate(HEADER_BYTES + size).order(LITTLE_ENDIAN);
    out.putInt(size).putInt(~size).putInt(0);
    out.put(format).put((byte) kind).put((byte) numbers.length);
    for (long number : numbers) {
      out.putLong(number);
    }
    return out.put(text).putInt(8, checksum(out.array(), HEADER_BYTES, size)).array();
  }

  /** The rows as they are stored, one after another. */
  public static byte[] encode(List<FileRecord> rows) {
    ByteArrayOutputStream all = new ByteArrayOutputStream();
    for (FileRecord row : rows) {
      all.writeBytes(row.encode());
    }
    return all.toByteArray();
  }

  /** Reads all whole rows. A kill can leave the last one unfinished, and then it never counted. */
  public static List<FileRecord> decode(byte[] bytes) {
    List<FileRecord> rows = new ArrayList<>();
    ByteBuffer in = ByteBuffer.wrap(bytes);
    for (FileRecord row; (row = next(in)) != null; ) {
      rows.add(row);
    }
    return rows;
  }

  /** Reads a row from a buffer that wraps an array; null if the buffer ends before the row does. */
  static @Nullable FileRecord next(ByteBuffer in) {
    int start = in.order(LITTLE_ENDIAN).position();
    if (in.remaining() < HEADER_BYTES) {
      return null;
    }
    int size = in.getInt(start);
    if (in.getInt(start + 4) != ~size || size < BODY_MIN_BYTES) {
      throw new DamagedDataException("a record of a file has a damaged length");
    }
    if (size > in.remaining() - HEADER_BYTES) {
      return null;
    }
    if (checksum(in.array(), in.arrayOffset() + start + HEADER_BYTES, size)
        != in.getInt(start + 8)) {
      throw new DamagedDataException("a record of a file fails its checksum");
    }
    FileRecord row = parse(in.slice(start + HEADER_BYTES, size).order(LITTLE_ENDIAN));
    in.position(start + HEADER_BYTES + size);
    return row;
  }

  private static FileRecord parse(ByteBuffer body) {
    byte format = body.get();
    char kind = (char) body.get();
    long[] numbers = new long[Byte.toUnsignedInt(body.get())];
    if (format < 1 || format > FORMAT || numbers.length * Long.BYTES > body.remaining()) {
      throw new DamagedDataException("a record of a file is in no format up to " + FORMAT);
    }
    for (int i = 0; i < numbers.length; i++) {
      numbers[i] = body.getLong();
    }
    return new FileRecord(
        format, kind, List.of(UTF_8.decode(body).toString().split("\0", -1)), numbers);
  }

  private static int checksum(byte[] bytes, int offset, int length) {
    CRC32C crc = new CRC32C();
    crc.update(bytes, offset, length);
    return (int) crc.getValue();
  }
}
