package io.dogear.store;

import static java.util.Objects.requireNonNull;

import io.dogear.base.encoding.Decoder;
import io.dogear.base.encoding.Encoder;
import io.dogear.base.encoding.Framing;
import io.dogear.base.failure.DamagedDataException;
import io.dogear.store.disk.FileLayer;
import io.dogear.store.disk.ReadableFile;
import io.dogear.store.disk.SequentialFile;
import io.dogear.store.local.FileList;
import io.dogear.store.part.PartSource;
import io.dogear.store.part.SmallParts;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What the job directory holds of one disk's portion of a local checkpoint: the list of the disk's
 * files, and each rank's index and small parts. That is all that the supervisor reads to plan a
 * restart, and all that a rebuild must know of a disk that is lost.
 *
 * @param ranks by rank, where its index and then its parts lie behind the header
 */
record DiskSummary(
    FileLayer disk, Path file, long headerBytes, FileList contents, Map<Integer, Entry> ranks) {
  static final String PREFIX = "summary-";

  /** One rank's place in the file, and the names of its parts there, in order. */
  record Entry(long offset, List<String> parts) {}

  static Path pathIn(Path directory, int number) {
    return directory.resolve(PREFIX + number);
  }

  /** Writes and fsyncs the summary of the portion that is on this host. */
  static void write(
      FileLayer disk, Checkpoint draft, int number, FileList contents, Predicate<String> isBulk)
      throws IOException {
    Map<Integer, Entry> entries = new LinkedHashMap<>();
    long offset = 0;
    for (int rank : requireNonNull(draft.layout()).disks().get(number).ranks()) {
      Map<String, PartMap> parts = draft.index(rank).parts();
      List<String> small = parts.keySet().stream().filter(isBulk.negate()).toList();
      entries.put(rank, new Entry(offset, small));
      offset += draft.receipt(rank).indexBytes();
      offset += small.stream().mapToLong(name -> requireNonNull(parts.get(name)).length()).sum();
    }
    Encoder header = contents.encode(new Encoder()).putInt(entries.size());
    entries.forEach(
        (rank, entry) ->
            header.putInt(rank).putLong(entry.offset).putList(entry.parts, header::putString));
    try (SequentialFile out =
        disk.open(pathIn(draft.directory(), number), SequentialFile.Mode.CREATE)) {
      out.write(ByteBuffer.wrap(Framing.IN_PLACE.wrap(header.toBytes())));
      for (Map.Entry<Integer, Entry> entry : entries.entrySet()) {
        int rank = entry.getKey();
        // One write for each rank, since each write is a round trip on some shared file systems.
        Encoder body = new Encoder();
        body.putRaw(draft.files(rank).readIndex(draft.number(), draft.receipt(rank)));
        PartSource parts = draft.parts(rank);
        entry.getValue().parts.forEach(name -> body.putRaw(SmallParts.read(parts, name)));
        out.write(ByteBuffer.wrap(body.toBytes()));
      }
      out.fsync();
    }
  }

  static DiskSummary read(FileLayer disk, Path directory, int number) {
    Path file = pathIn(directory, number);
    try (ReadableFile in = disk.openToRead(file)) {
      long length = in.length();
      Decoder start = new Decoder(in.read(0, Math.min(length, Integer.BYTES)), file.toString());
      long headerBytes = Framing.IN_PLACE.headerBytes + Integer.toUnsignedLong(start.getInt());
      start.require(headerBytes <= Math.min(length, Manifest.MAX_BYTES), "it is cut short");
      byte[] body =
          Framing.IN_PLACE.unwrap(ByteBuffer.wrap(in.read(0, headerBytes)), file.toString());
      Decoder header = new Decoder(requireNonNull(body), file.toString());
      FileList contents = FileList.decode(header);
      Map<Integer, Entry> ranks = new HashMap<>();
      for (int left = header.getCount(2 * Long.BYTES); left > 0; left--) {
        ranks.put(header.getInt(), new Entry(header.getSize(), header.getList(header::getString)));
      }
      header.end();
      return new DiskSummary(disk, file, headerBytes, contents, ranks);
    } catch (IOException e) {
      throw DiskErrors.unreadable(file, e);
    }
  }

  RankIndex index(RankReceipt receipt) {
    long offset = headerBytes + entry(receipt).offset;
    try (ReadableFile in = disk.openToRead(file)) {
      return RankIndex.fromBytes(receipt.readIndex(in, offset, file.toString()), file.toString());
    } catch (IOException e) {
      throw DiskErrors.unreadable(file, e);
    }
  }

  /** A reader of one of a rank's parts, or null if the part is only on the disk. */
  @Nullable StoredPart open(RankReceipt receipt, Map<String, PartMap> parts, String name) {
    long offset = headerBytes + entry(receipt).offset + receipt.indexBytes();
    for (String each : entry(receipt).parts) {
      PartMap part = requireNonNull(parts.get(each));
      if (each.equals(name)) {
        return new StoredPart(name, part.movedTo(0, offset), RankFiles.inOneFile(disk, file));
      }
      offset += part.length();
    }
    return null;
  }

  /** Checks every byte that the summary has of a rank. */
  void verify(RankReceipt receipt) {
    Map<String, PartMap> parts = index(receipt).parts();
    for (String name : entry(receipt).parts) {
      try (StoredPart part = requireNonNull(open(receipt, parts, name))) {
        part.verify();
      }
    }
  }

  private Entry entry(RankReceipt receipt) {
    Entry entry = ranks.get(receipt.rank());
    if (entry == null) {
      throw new DamagedDataException(file + " is damaged: it lacks rank " + receipt.rank());
    }
    return entry;
  }
}
