package io.dogear.files.format;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.dogear.base.encoding.Framing;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;

/**
 * Encodes {@linkplain FileRecord rows} one after another. Each write of the program's encodes two
 * rows, so the buffer can serve again.
 */
final class RowBuffer {
  private static final int HEAD_BYTES = 3;

  private byte[] bytes = new byte[256];
  private ByteBuffer view = ByteBuffer.wrap(bytes).order(LITTLE_ENDIAN);
  private int size;

  static int bytesWithoutTexts(FileRecord row) {
    return Framing.LOG.headerBytes + HEAD_BYTES + Long.BYTES * row.numbers.length;
  }

  /** The array that begins with the rows, until more are added. */
  byte[] array() {
    return bytes;
  }

  int size() {
    return size;
  }

  byte[] toBytes() {
    return Arrays.copyOf(bytes, size);
  }

  RowBuffer clear() {
    size = 0;
    return this;
  }

  RowBuffer add(FileRecord row) {
    long[] numbers = row.numbers;
    int body = size + Framing.LOG.headerBytes;
    reserve(size + bytesWithoutTexts(row));
    bytes[body] = (byte) row.format;
    bytes[body + 1] = (byte) row.kind;
    bytes[body + 2] = (byte) numbers.length;
    int at = body + HEAD_BYTES;
    for (long number : numbers) {
      view.putLong(at, number);
      at += Long.BYTES;
    }
    int end = row.texts.isEmpty() ? at : putTexts(row.texts, at);
    Framing.LOG.finish(view, size, end - body);
    size = end;
    return this;
  }

  /** Returns where the last text ends. */
  private int putTexts(List<String> texts, int from) {
    int at = from;
    for (int i = 0; i < texts.size(); i++) {
      byte[] text = texts.get(i).getBytes(UTF_8);
      reserve(at + text.length + 1);
      System.arraycopy(text, 0, bytes, at, text.length);
      at += text.length;
      bytes[at++] = 0;
    }
    return at - 1;
  }

  private void reserve(int capacity) {
    if (capacity > bytes.length) {
      byte[] larger = Arrays.copyOf(bytes, Math.max(capacity, 2 * bytes.length));
      view = ByteBuffer.wrap(larger).order(LITTLE_ENDIAN);
      bytes = larger;
    }
  }
}
