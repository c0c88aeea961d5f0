package io.dogear.files.rollback;

import io.dogear.files.format.ByteRanges;
import io.dogear.store.disk.ByteSource;
import io.dogear.store.disk.FileHandle;
import io.dogear.store.disk.FileLayer;
import io.dogear.store.disk.ReadableFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** What a file is to hold, as pieces of files that exist. Nothing is read until it is needed. */
final class FileContent {
  /**
   * Bytes for an offset of the content.
   *
   * @param file null for zeros
   */
  record Piece(long at, long length, @Nullable Path file, long offset) {
    long end() {
      return at + length;
    }

    Piece slice(long from, long to) {
      return new Piece(from, to - from, file, offset + from - at);
    }

    Piece movedTo(long newAt) {
      return new Piece(newAt, length, file, offset);
    }
  }

  private final NavigableMap<Long, Piece> pieces = new TreeMap<>();
  private long length;

  /** The first bytes of a file, as they are now. */
  static FileContent of(@Nullable Path file, long length) {
    FileContent content = new FileContent();
    content.put(new Piece(0, length, file, 0));
    return content;
  }

  static FileContent of(List<Piece> pieces) {
    FileContent content = new FileContent();
    pieces.forEach(content::put);
    return content;
  }

  long length() {
    return length;
  }

  /** Overwrites a range, which may lie beyond the end. A gap reads as zeros. */
  void put(Piece piece) {
    if (piece.length > 0) {
      split(piece.at);
      split(piece.end());
      pieces.subMap(piece.at, piece.end()).clear();
      pieces.put(piece.at, piece);
      length = Math.max(length, piece.end());
    }
  }

  private void split(long at) {
    Map.Entry<Long, Piece> entry = pieces.lowerEntry(at);
    if (entry != null && entry.getValue().end() > at) {
      Piece whole = entry.getValue();
      pieces.put(whole.at, whole.slice(whole.at, at));
      pieces.put(at, whole.slice(at, whole.end()));
    }
  }

  void setLength(long newLength) {
    split(newLength);
    pieces.tailMap(newLength).clear();
    length = newLength;
  }

  /** Whether every byte has a source. */
  boolean isComplete() {
    return pieces.values().stream().mapToLong(Piece::length).sum() == length;
  }

  /** The pieces of a range, with gaps as pieces of zeros. */
  List<Piece> pieces(long from, long to) {
    List<Piece> found = new ArrayList<>();
    Long first = pieces.floorKey(from);
    long at = from;
    for (Piece piece : pieces.tailMap(first == null ? from : first).values()) {
      if (piece.at >= to) {
        break;
      } else if (piece.end() > at) {
        if (piece.at > at) {
          found.add(new Piece(at, piece.at - at, null, 0));
        }
        found.add(piece.slice(Math.max(at, piece.at), Math.min(to, piece.end())));
        at = found.getLast().end();
      }
    }
    if (at < to) {
      found.add(new Piece(at, to - at, null, 0));
    }
    return found;
  }

  /** The pieces that are not simply this file's own bytes in their own place. */
  List<Piece> differencesFrom(@Nullable Path file) {
    return pieces(0, length).stream()
        .filter(piece -> file == null || !file.equals(piece.file) || piece.offset != piece.at)
        .toList();
  }

  /** The content with these ranges taken out, and the rest moved together. */
  FileContent without(ByteRanges removed) {
    FileContent rest = new FileContent();
    for (ByteRanges.ByteRange stays : removed.gaps(0, length)) {
      for (Piece piece : pieces(stays.from(), stays.to())) {
        rest.put(piece.movedTo(rest.length));
      }
    }
    return rest;
  }

  /** Reads the content. Beyond its end there are zeros. */
  ByteSource open(FileLayer disk) {
    Map<Path, ReadableFile> handles = new HashMap<>();
    return new ByteSource() {
      @Override
      public void read(long at, byte[] target, int offset, int count) throws IOException {
        for (Piece piece : pieces(at, at + count)) {
          int index = offset + (int) (piece.at - at);
          if (piece.file == null) {
            Arrays.fill(target, index, index + (int) piece.length, (byte) 0);
          } else {
            ReadableFile handle = handles.get(piece.file);
            if (handle == null) {
              handle = disk.openToRead(piece.file);
              handles.put(piece.file, handle);
            }
            handle.read(piece.offset, target, index, (int) piece.length);
          }
        }
      }

      @Override
      public void close() throws IOException {
        for (ReadableFile handle : handles.values()) {
          handle.close();
        }
      }
    };
  }

  /** Writes pieces into a file, each at its offset. */
  static void write(FileLayer disk, List<Piece> pieces, FileHandle target) throws IOException {
    try (ByteSource source = of(pieces).open(disk)) {
      for (Piece piece : pieces) {
        source.copy(piece.at, piece.end(), target, piece.at);
      }
    }
  }

  /** Writes the content into a file, and fsyncs the file but not its directory. */
  void writeTo(FileLayer disk, Path file) throws IOException {
    try (ByteSource source = open(disk)) {
      disk.writeFile(file, source, length);
    }
  }
}
