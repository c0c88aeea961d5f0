package io.dogear.files.format;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * A <em>stamp</em> describes a path as one rank saw the path at its cut. A restart compares the
 * files with the stamps.
 *
 * @param contents covers the whole file, or for a file that is appended to, the bytes up to the
 *     last that the rank wrote
 * @param links the number of hard links, or 0 if that is not known
 * @param inode shows which stamps of one checkpoint describe the same file under different names
 */
public record FileStamp(
    FileName name,
    FileUse use,
    FileFingerprint contents,
    long size,
    long modified,
    int links,
    long inode,
    RankActivity activity) {
  private static final int FIRST_MARK = 14;

  /**
   * What the rank did to the path. Ranks cut at different moments, so some of this may have come
   * after another rank's cut.
   *
   * @param changedAt when the rank last changed the path or opened it to write, if that was since
   *     its previous cut; else 0
   * @param shrunkAt when the rank last made, truncated or replaced the file since its previous cut;
   *     else 0
   * @param usageFlags how the job has used the file all along, as a sum of this record's constants
   * @param marks how far the rank has written since its previous cut
   */
  public record RankActivity(
      long changedAt,
      long shrunkAt,
      int usageFlags,
      AppendedBytes lastAppend,
      List<HighWaterMark> marks) {
    /** A declared job has changed the file after its first point. */
    public static final int AFTER_SET_UP = 1;

    /** The file is open, and that one stream has written all of it from front to back. */
    public static final int ONE_PASS = 2;

    /** A child process wrote the file, and the program read it. */
    public static final int FROM_CHILD = 4;

    /** The name is gone although this rank has not removed it, so a rollback may bring it back. */
    public static final int TAKEN_AWAY = 8;

    public static final RankActivity NONE =
        new RankActivity(0, 0, AFTER_SET_UP, AppendedBytes.NONE, List.of());

    public boolean has(int flag) {
      return (usageFlags & flag) != 0;
    }
  }

  /** The rank wrote up to this offset at this time, and never as far after that. */
  public record HighWaterMark(long time, long end) {}

  /** The stamp of a path that holds no regular file. */
  public FileStamp(FileName name, FileUse use, FileFingerprint contents, RankActivity activity) {
    this(name, use, contents, 0, 0, 0, 0, activity);
  }

  /** This stamp, for another use and another inode. */
  public FileStamp with(FileUse newUse, int newLinks, long newInode) {
    return new FileStamp(name, newUse, contents, size, modified, newLinks, newInode, activity);
  }

  /** Reads a row of either format. */
  public static FileStamp of(FileRecord row) {
    FileName name = FileName.read(row, 0);
    FileUse use = FileUse.of(row.kind);
    if (row.isFormat1()) {
      FileFingerprint contents = FileFingerprint.ofFormat1(row.number(0), row.number(2));
      return new FileStamp(
          name, use, contents, row.number(0), row.number(1), 0, 0, RankActivity.NONE);
    }
    List<HighWaterMark> marks = new ArrayList<>();
    for (int i = FIRST_MARK; i < row.count(); i += 2) {
      marks.add(new HighWaterMark(row.number(i), row.number(i + 1)));
    }
    return new FileStamp(
        name,
        use,
        new FileFingerprint(row.number(0), row.number(1), row.isSet(2)),
        row.number(3),
        row.number(4),
        (int) row.number(5),
        row.number(13),
        new RankActivity(
            row.number(6), row.number(7), (int) row.number(8), AppendedBytes.read(row, 9), marks));
  }

  public FileRecord toRow() {
    AppendedBytes last = activity.lastAppend;
    long[] fixed = {
      contents.length(),
      contents.checksum(),
      FileRecord.flag(contents.whole()),
      size,
      modified,
      links,
      activity.changedAt,
      activity.shrunkAt,
      activity.usageFlags,
      last.from(),
      last.length(),
      last.checksum(),
      last.head(),
      inode
    };
    long[] numbers = Arrays.copyOf(fixed, fixed.length + 2 * activity.marks.size());
    int next = fixed.length;
    for (HighWaterMark mark : activity.marks) {
      numbers[next++] = mark.time;
      numbers[next++] = mark.end;
    }
    return new FileRecord(use.letter, name.texts(), numbers);
  }
}
