package io.dogear.messaging.file;

import io.dogear.base.encoding.Decoder;
import io.dogear.base.encoding.Encoder;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A rank's open files, for the checkpoints of a declared job. Such a checkpoint holds a {@link
 * FileCursor} for each file, which a restart matches by name with the files that set-up opens
 * again. Callers hold the engine.
 */
public final class OpenFiles {
  private final List<SharedFile> files = new ArrayList<>();

  /** The cursors of files that set-up has not opened again. */
  private final List<FileCursor> unclaimed = new ArrayList<>();

  /** Notes a file that has just been opened, or loaded from an image. */
  public void add(SharedFile file) {
    files.add(file);
    FileCursor late = unclaimed.isEmpty() ? null : claim(file);
    if (late != null) {
      file.reopenedLate(late);
    }
  }

  public void remove(SharedFile file) {
    files.remove(file);
  }

  public boolean isEmpty() {
    return files.isEmpty() && unclaimed.isEmpty();
  }

  /** Notes that the job is at its first checkpoint point. */
  public void endSetUp() {
    files.forEach(SharedFile::endSetUp);
  }

  /** Encodes the cursors of a rank in a job of this many ranks. */
  public byte[] save(int ranks) {
    List<FileCursor> cursors = new ArrayList<>(unclaimed);
    inOrderOfOpening().forEach(file -> cursors.add(file.cursor(ranks)));
    Encoder out = new Encoder();
    return out.putList(cursors, cursor -> cursor.write(out)).toBytes();
  }

  /**
   * At the first point after a restart, puts back what {@link #save} returned.
   *
   * @param saved this rank's cursors or, if the number of ranks has changed, those of rank 0
   */
  public void restore(byte @Nullable [] saved, int ranks, boolean resized) {
    if (saved != null) {
      Decoder in = new Decoder(saved, "the list of open MPI files");
      unclaimed.addAll(in.getList(() -> FileCursor.read(in)));
      in.end();
    }
    for (SharedFile file : inOrderOfOpening()) {
      file.restore(claim(file), ranks, resized);
    }
    if (resized) {
      unclaimed.replaceAll(FileCursor::forOtherRanks);
    }
  }

  private List<SharedFile> inOrderOfOpening() {
    return files.stream().sorted(Comparator.comparingLong(SharedFile::openedInCall)).toList();
  }

  private @Nullable FileCursor claim(SharedFile file) {
    for (int i = 0; i < unclaimed.size(); i++) {
      if (unclaimed.get(i).name().equals(file.name())) {
        return unclaimed.remove(i);
      }
    }
    return null;
  }
}
