package io.dogear.files.output;

import io.dogear.base.encoding.Decoder;
import io.dogear.base.encoding.Encoder;
import io.dogear.base.encoding.Framing;
import io.dogear.files.format.ByteRanges.ByteRange;
import io.dogear.store.disk.FileLayer;
import io.dogear.store.disk.InPlaceFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A job's record of which output files it wrote last, and of which bytes in them are not its own.
 *
 * @param job where the job directory was
 * @param folder where the files were
 * @param subfolder the last name of {@code folder} if the job had to make way for another, or ""
 * @param files by their names
 * @param copied whether the record was read from a copy of the job directory that wrote it
 */
record OutputLedger(
    Path job, Path folder, String subfolder, Map<String, Written> files, boolean copied) {

  /** How much later than its content a file's inode may have changed, unless it was copied. */
  private static final long SAME_CHANGE_MILLIS = 1000;

  /**
   * One file that the job has written.
   *
   * @param end where the job's last attempt stopped writing, or null if nobody saw that
   * @param foreign what others have appended between attempts, in order
   */
  record Written(long inode, @Nullable OutputMark end, List<ByteRange> foreign) {
    void encode(Encoder out) {
      out.putLong(inode)
          .putLong(end == null ? -1 : end.length())
          .putInt(end == null ? 0 : end.tail());
      out.putList(foreign, range -> out.putLong(range.from()).putLong(range.to()));
    }

    static Written decode(Decoder in) {
      long inode = in.getLong();
      OutputMark end = new OutputMark(in.getLong(), in.getInt(), null);
      List<ByteRange> foreign = in.getList(() -> new ByteRange(in.getSize(), in.getSize()));
      return new Written(inode, end.length() < 0 ? null : end, foreign);
    }
  }

  /** The ledger in a job directory, or null if there is none. */
  static @Nullable OutputLedger read(FileLayer disk, Path job) throws IOException {
    Path file = JobOutput.ledgerIn(job);
    byte[] bytes = new InPlaceFile(disk, file).read();
    if (bytes == null) {
      return null;
    }
    Decoder in = new Decoder(bytes, file.toString());
    // A copy can get the number of an inode that was deleted, but not its time of change.
    long changed = ((FileTime) Files.getAttribute(file, "unix:ctime")).toMillis();
    boolean copied =
        in.getLong() != OutputMark.statusOf(disk, file).inode()
            || changed - Files.getLastModifiedTime(file).toMillis() > SAME_CHANGE_MILLIS;
    Path jobThen = OutputMark.getPath(in);
    Path folder = OutputMark.getPath(in);
    String subfolder = in.getString();
    Map<String, Written> files = new HashMap<>();
    while (in.hasMore()) {
      files.put(in.getString(), Written.decode(in));
    }
    return new OutputLedger(jobThen, folder, subfolder, files, copied);
  }

  /** Stores the ledger durably in a job directory. */
  void write(FileLayer disk, Path directory) throws IOException {
    InPlaceFile stored = new InPlaceFile(disk, JobOutput.ledgerIn(directory));
    // The inode number is part of the value, so the file must exist first.
    stored.reserve(0);
    Encoder out =
        new Encoder().putLong(copied ? -1 : OutputMark.statusOf(disk, stored.file()).inode());
    OutputMark.putPath(out, job);
    OutputMark.putPath(out, folder);
    out.putString(subfolder);
    files.forEach((name, file) -> file.encode(out.putString(name)));
    // Adding the files' ends does not make the value longer, so that works on a full disk.
    stored.reserve(Framing.IN_PLACE.headerBytes + out.size());
    stored.write(out.toBytes());
    disk.fsync(stored.file());
  }

  /** Where the files may be now, if the job directory is now at this path. */
  List<Path> folders(Path jobNow) {
    return List.of(folder, jobNow.resolve(job.relativize(folder)).normalize());
  }

  /** This ledger with the present ends of the files, for when no rank writes them any more. */
  OutputLedger ended(FileLayer disk) throws IOException {
    Map<String, Written> ended = new HashMap<>(files);
    for (Map.Entry<String, Written> entry : files.entrySet()) {
      Path file = folder.resolve(entry.getKey());
      Written known = entry.getValue();
      if (OutputMark.hasInode(disk, file, known.inode)) {
        ended.put(
            entry.getKey(), new Written(known.inode, OutputMark.of(disk, file), known.foreign));
      }
    }
    return new OutputLedger(job, folder, subfolder, ended, copied);
  }
}
