package io.dogear.files.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dogear.base.encoding.Framing;
import io.dogear.store.disk.ByteSource;
import io.dogear.store.disk.FileLayer;
import io.dogear.store.disk.ReadableFile;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Path;

/**
 * Recognises the first bytes of a file at a bounded cost.
 *
 * @param whole whether the checksum covers every byte. If it covers only samples, the file's
 *     modification time must vouch for the rest
 */
public record FileFingerprint(long length, long checksum, boolean whole) {
  /** Stands for a directory, or a file that is gone. */
  public static final FileFingerprint NONE = new FileFingerprint(0, 0, true);

  private static final int SAMPLES = 16;
  private static final int SAMPLE_BYTES = 1 << 16;

  /** What a sampled fingerprint reads. A file up to this size is always summed whole. */
  public static final long SAMPLED_BYTES = SAMPLES * SAMPLE_BYTES;

  private static final long UNREADABLE = -1;

  /** The fingerprint of the first bytes of a file, which the user need not be allowed to read. */
  public static FileFingerprint of(FileLayer disk, Path file, long length, boolean whole)
      throws IOException {
    try (ReadableFile in = disk.openToRead(file)) {
      return of(in, length, whole);
    } catch (AccessDeniedException e) {
      return new FileFingerprint(length, UNREADABLE, false);
    }
  }

  public static FileFingerprint of(ByteSource source, long length, boolean whole)
      throws IOException {
    if (whole || length <= SAMPLED_BYTES) {
      return new FileFingerprint(length, source.checksum(0, length), true);
    }
    long sum = 0;
    for (int i = 0; i < SAMPLES; i++) {
      long from = (length - SAMPLE_BYTES) * i / (SAMPLES - 1);
      sum = 31 * sum + source.checksum(from, from + SAMPLE_BYTES);
    }
    return new FileFingerprint(length, sum, false);
  }

  /** The fingerprint of a symbolic link's target. */
  public static FileFingerprint ofLink(String target) {
    int checksum = Framing.checksum(target.getBytes(UTF_8));
    return new FileFingerprint(0, Integer.toUnsignedLong(checksum), true);
  }

  /** Format 1 summed exactly the small files whole. */
  public static FileFingerprint ofFormat1(long length, long checksum) {
    return new FileFingerprint(length, checksum, length <= SAMPLED_BYTES && checksum != UNREADABLE);
  }

  /** Whether a source of this size starts with the bytes that were summed. */
  public boolean starts(ByteSource source, long size) throws IOException {
    return size >= length
        && (checksum == UNREADABLE || of(source, length, whole).checksum == checksum);
  }
}
