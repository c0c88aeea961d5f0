package io.dogear.files.format;

import io.dogear.base.failure.DamagedDataException;
import io.dogear.store.disk.FileStatus;
import io.dogear.store.disk.FileType;
import java.util.Arrays;
import java.util.List;

/**
 * One fact in a rank's journal. An entry is written before the change that it describes.
 *
 * <p>Times are nanoseconds of the journal's clock, and order the changes of all ranks. A change is
 * <em>early</em> if the rank made it after its own cut but before it knew that all ranks had cut.
 */
public sealed interface JournalEntry {
  long time();

  FileRecord toRow();

  /** Whether the change is early. Only the entries that hold a name record that. */
  default boolean early() {
    return false;
  }

  /** An entry about the contents of the file that an {@link Opened} entry gave this number. */
  sealed interface OfFile extends JournalEntry {
    long file();
  }

  /**
   * Something will be made where nothing is.
   *
   * @param target where a symbolic link will point, else ""
   */
  record Created(long time, boolean early, FileName name, FileType type, String target)
      implements JournalEntry {
    @Override
    public FileRecord toRow() {
      return new FileRecord('c', name.texts(target), time, FileRecord.flag(early), type.letter);
    }
  }

  /**
   * Until a time, the rank will make names in the directory of this name without first fsyncing
   * their entries. That goes for the directories that it makes there meanwhile, too.
   */
  record Burst(long time, FileName name, long until) implements JournalEntry {
    /** How long before {@code until} the rank's first such directory was announced. */
    public static final long NANOS = 1_000_000_000;

    @Override
    public FileRecord toRow() {
      return new FileRecord('d', name.texts(), time, until);
    }
  }

  /**
   * An early change will take one of its names from a file with several hard links. A late rank
   * that has written through that name can then no longer stamp the file, so this entry does.
   */
  record Fingerprinted(long time, FileStatus status, FileFingerprint contents)
      implements JournalEntry {
    @Override
    public FileRecord toRow() {
      return new FileRecord(
          'g', withStatus(status, time, contents.checksum(), FileRecord.flag(contents.whole())));
    }
  }

  /** An existing file will get a second name, by a hard link. */
  record Linked(long time, boolean early, FileName name, FileName existing)
      implements JournalEntry {
    @Override
    public FileRecord toRow() {
      return new FileRecord('h', both(name, existing), time, FileRecord.flag(early));
    }
  }

  /**
   * A name will be removed, or replaced by the next entry's rename.
   *
   * @param kept the index under which the segment keeps a regular file, or -1 if it does not
   * @param target where a symbolic link pointed, else ""
   */
  record Removed(
      long time,
      boolean early,
      FileName name,
      FileStatus status,
      long kept,
      FileFingerprint contents,
      String target)
      implements JournalEntry {
    @Override
    public FileRecord toRow() {
      long[] own = {
        time, FileRecord.flag(early), kept, contents.checksum(), FileRecord.flag(contents.whole())
      };
      return new FileRecord('r', name.texts(target), withStatus(status, own));
    }
  }

  /** Something will get another name. */
  record Renamed(long time, boolean early, FileName from, FileName to, FileStatus status)
      implements JournalEntry {
    @Override
    public FileRecord toRow() {
      return new FileRecord('m', both(from, to), withStatus(status, time, FileRecord.flag(early)));
    }
  }

  /** How the removal or rename of time {@code begunAt} ended. A kill may leave this entry out. */
  record Completed(long time, long begunAt, boolean succeeded) implements JournalEntry {
    @Override
    public FileRecord toRow() {
      return new FileRecord('k', time, begunAt, FileRecord.flag(succeeded));
    }
  }

  /** The rank will change this file for the first time since its cut, or in a new way. */
  record Opened(
      long time, boolean early, long file, FileName name, boolean appends, FileStatus status)
      implements OfFile {
    @Override
    public FileRecord toRow() {
      long[] own = {time, FileRecord.flag(early), file, FileRecord.flag(appends)};
      return new FileRecord('o', name.texts(), withStatus(status, own));
    }
  }

  /** The rank opens an earlier entry's name again, and another rank may have replaced that file. */
  record Reopened(long time, long file, long earlier) implements OfFile {
    @Override
    public FileRecord toRow() {
      return new FileRecord('p', time, file, earlier);
    }
  }

  /**
   * Bytes that will be overwritten or cut off.
   *
   * @param copyAt where their copy starts in the segment's data, or {@link #HOLE}
   */
  record Copied(long time, long file, long from, long to, long copyAt, long checksum)
      implements OfFile {
    /** The range was beyond the end of the file, so it stands for zeros. */
    public static final long HOLE = -1;

    @Override
    public FileRecord toRow() {
      return new FileRecord('b', time, file, from, to, copyAt, checksum);
    }
  }

  /** The file will be truncated to this length. */
  record Truncated(long time, long file, long length) implements OfFile {
    @Override
    public FileRecord toRow() {
      return new FileRecord('t', time, file, length);
    }
  }

  /** The file's times, or else its permissions, will be set. */
  record AttributesSet(long time, long file, boolean times) implements OfFile {
    @Override
    public FileRecord toRow() {
      return new FileRecord('u', time, file, FileRecord.flag(times));
    }
  }

  /**
   * The rank appended these bytes.
   *
   * @param certain if not, the write failed or was under way, and its offset is a lower bound
   */
  record Appended(long time, long file, AppendedBytes bytes, boolean certain) implements OfFile {
    @Override
    public FileRecord toRow() {
      return new FileRecord(
          certain ? 'a' : 'f',
          time,
          file,
          bytes.from(),
          bytes.length(),
          bytes.checksum(),
          bytes.head());
    }
  }

  /** A run of appends as it was between two writes. A host that goes down may leave just that. */
  record RunPrefix(long time, long file, AppendedBytes bytes) implements OfFile {
    @Override
    public FileRecord toRow() {
      return new FileRecord(
          'q', time, file, bytes.from(), bytes.length(), bytes.checksum(), bytes.head());
    }
  }

  /** A child process, a mapping or a native copy may write to the file from now on, unseen. */
  record Lent(long time, long file, boolean appends, long size, boolean mapped) implements OfFile {
    @Override
    public FileRecord toRow() {
      return new FileRecord(
          'l', time, file, FileRecord.flag(appends), size, FileRecord.flag(mapped));
    }
  }

  /**
   * The loan that was journalled at {@code lentAt} is over.
   *
   * @param checksum of the bytes that were appended meanwhile, if the loan was for appending
   */
  record Returned(long time, long file, long lentAt, long size, long checksum) implements OfFile {
    @Override
    public FileRecord toRow() {
      return new FileRecord('n', time, file, lentAt, size, checksum);
    }
  }

  /** A child process will start, or if the command is "", a native library has been loaded. */
  record ChildStarted(long time, String command) implements JournalEntry {
    @Override
    public FileRecord toRow() {
      return new FileRecord('s', List.of(command), time);
    }
  }

  /** The child that was journalled at {@code startedAt} has ended. */
  record ChildEnded(long time, long startedAt) implements JournalEntry {
    @Override
    public FileRecord toRow() {
      return new FileRecord('e', time, startedAt);
    }
  }

  /**
   * The rank's writes to a file so far. This entry is rewritten in place before and after each
   * write, so the journal does not grow with their number.
   *
   * @param run the last writes, if each began where the one before had ended
   * @param since when the run began
   * @param pending the write under way. For an append, its offset is a lower bound
   * @param othersFirst the first modification time that was not the rank's own, or 0
   * @param othersLast the last such time
   */
  record Progress(
      long time,
      long file,
      int flags,
      AppendedBytes run,
      long since,
      AppendedBytes pending,
      long highestEnd,
      long othersFirst,
      long othersLast)
      implements OfFile {
    /** The writes are appends. Earlier runs are {@link Appended} entries. */
    public static final int APPENDS = 1;

    /** The run does not hold all of the writes, so they can't be recognised by a checksum. */
    public static final int SCATTERED = 2;

    /** The appends come too fast to fsync this entry before each. */
    public static final int UNSYNCED = 4;

    public boolean has(int flag) {
      return (flags & flag) != 0;
    }

    @Override
    public FileRecord toRow() {
      return new FileRecord(
          'w',
          time,
          file,
          flags,
          run.from(),
          run.length(),
          run.checksum(),
          run.head(),
          since,
          pending.from(),
          pending.length(),
          pending.checksum(),
          pending.head(),
          highestEnd,
          othersFirst,
          othersLast);
    }
  }

  /** The segment is over, and all of it had reached the disk when this entry was written. */
  record Sealed(long time) implements JournalEntry {
    @Override
    public FileRecord toRow() {
      return new FileRecord('z', time);
    }
  }

  static JournalEntry of(FileRecord row) {
    long time = row.number(0);
    return switch (row.kind) {
      case 'c' ->
          new Created(
              time, row.isSet(1), FileName.read(row, 0), FileType.of(row.number(2)), row.text(3));
      case 'd' -> new Burst(time, FileName.read(row, 0), row.number(1));
      case 'g' -> {
        FileStatus status = status(row, 3);
        yield new Fingerprinted(
            time, status, new FileFingerprint(status.size(), row.number(1), row.isSet(2)));
      }
      case 'h' -> new Linked(time, row.isSet(1), FileName.read(row, 0), FileName.read(row, 3));
      case 'r' -> {
        FileStatus status = status(row, 5);
        FileFingerprint contents = new FileFingerprint(status.size(), row.number(3), row.isSet(4));
        yield new Removed(
            time,
            row.isSet(1),
            FileName.read(row, 0),
            status,
            row.number(2),
            contents,
            row.text(3));
      }
      case 'm' ->
          new Renamed(
              time, row.isSet(1), FileName.read(row, 0), FileName.read(row, 3), status(row, 2));
      case 'k' -> new Completed(time, row.number(1), row.isSet(2));
      case 'o' ->
          new Opened(
              time,
              row.isSet(1),
              row.number(2),
              FileName.read(row, 0),
              row.isSet(3),
              status(row, 4));
      case 'p' -> new Reopened(time, row.number(1), row.number(2));
      case 'b' ->
          new Copied(
              time, row.number(1), row.number(2), row.number(3), row.number(4), row.number(5));
      case 't' -> new Truncated(time, row.number(1), row.number(2));
      case 'u' -> new AttributesSet(time, row.number(1), row.isSet(2));
      case 'a', 'f' ->
          new Appended(time, row.number(1), AppendedBytes.read(row, 2), row.kind == 'a');
      case 'q' -> new RunPrefix(time, row.number(1), AppendedBytes.read(row, 2));
      case 'l' -> new Lent(time, row.number(1), row.isSet(2), row.number(3), row.isSet(4));
      case 'n' -> new Returned(time, row.number(1), row.number(2), row.number(3), row.number(4));
      case 's' -> new ChildStarted(time, row.text(0));
      case 'e' -> new ChildEnded(time, row.number(1));
      case 'z' -> new Sealed(time);
      case 'w' ->
          new Progress(
              time,
              row.number(1),
              (int) row.number(2),
              AppendedBytes.read(row, 3),
              row.number(7),
              AppendedBytes.read(row, 8),
              row.number(12),
              row.number(13),
              row.number(14));
      default ->
          throw new DamagedDataException("'" + row.kind + "' is no entry of the file journal");
    };
  }

  private static List<String> both(FileName first, FileName second) {
    List<String> texts = first.texts();
    texts.addAll(second.texts());
    return texts;
  }

  /** Leaves out the device, whose number means nothing on another host, and the owner. */
  private static long[] withStatus(FileStatus status, long... own) {
    long[] more = {
      status.type().letter,
      status.size(),
      status.modified(),
      status.mode(),
      status.inode(),
      status.links()
    };
    long[] all = Arrays.copyOf(own, own.length + more.length);
    System.arraycopy(more, 0, all, own.length, more.length);
    return all;
  }

  private static FileStatus status(FileRecord row, int index) {
    return new FileStatus(
        FileType.of(row.number(index)),
        row.number(index + 1),
        row.number(index + 2),
        (int) row.number(index + 3),
        0,
        row.number(index + 4),
        (int) row.number(index + 5),
        0);
  }
}
