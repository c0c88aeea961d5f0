package io.dogear.store.local;

import io.dogear.base.encoding.Decoder;
import io.dogear.base.encoding.Encoder;
import io.dogear.store.disk.FileLayer;
import io.dogear.store.disk.FileStatus;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * The files of a disk's portion of a checkpoint. Parity takes the files as one stream of bytes, in
 * the order of their names.
 */
public record FileList(SortedMap<String, Long> lengths) {
  /** The files in a directory. There are none if the directory is missing. */
  public static FileList of(FileLayer files, Path directory) throws IOException {
    SortedMap<String, Long> lengths = new TreeMap<>();
    for (String name : files.list(directory)) {
      FileStatus status =
          name.equals(ParitySet.FILE) ? null : files.status(directory.resolve(name));
      if (status != null) {
        lengths.put(name, status.size());
      }
    }
    return new FileList(lengths);
  }

  /** The length of the stream. */
  public long bytes() {
    return lengths.values().stream().mapToLong(Long::longValue).sum();
  }

  /** Where a file starts in the stream. */
  long offsetOf(String name) {
    return new FileList(lengths.headMap(name)).bytes();
  }

  public Encoder encode(Encoder out) {
    return out.putList(
        List.copyOf(lengths.entrySet()),
        file -> out.putString(file.getKey()).putLong(file.getValue()));
  }

  public static FileList decode(Decoder in) {
    SortedMap<String, Long> lengths = new TreeMap<>();
    for (int left = in.getCount(Integer.BYTES + Long.BYTES); left > 0; left--) {
      lengths.put(in.getString(), in.getSize());
    }
    return new FileList(lengths);
  }
}
