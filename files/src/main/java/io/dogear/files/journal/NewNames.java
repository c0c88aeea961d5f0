package io.dogear.files.journal;

import io.dogear.files.format.FileName;
import io.dogear.files.format.JournalEntry.Burst;
import io.dogear.store.disk.FileLayer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Set;

/**
 * Makes sure that a rollback learns of each name that a rank makes, even if the host goes down.
 *
 * <p>Usually the name's entry is fsynced. That takes many times as long as making a file on a local
 * disk. So a rank that makes names quickly announces a {@link Burst} for a directory instead, and
 * fsyncs only that. If entries are then lost, the rollback knows where to look for their files.
 */
final class NewNames {
  private final OpenSegment segment;
  private final FsyncBudget budget = new FsyncBudget();
  private final Set<Path> directories = new HashSet<>();
  private long until;

  NewNames(OpenSegment segment) {
    this.segment = segment;
  }

  /**
   * Secures the entries that have just been added for a new name.
   *
   * @param madeAt when the file or directory that gets the name was made, or will be
   */
  void secure(FileName name, boolean isDirectory, long madeAt) throws IOException {
    long now = segment.clock.now();
    Path parent = FileLayer.parent(name.real());
    if (now > until) {
      directories.clear();
    }
    if (!directories.contains(parent) || madeAt < until - Burst.NANOS) {
      boolean announces = !directories.contains(parent) && mayBurst(parent, now);
      if (announces) {
        until = now > until ? now + Burst.NANOS : until;
        segment.add(new Burst(now, name, until));
      }
      segment.log().fsync();
      if (!announces) {
        return;
      }
      directories.add(parent);
    }
    if (isDirectory) {
      directories.add(name.real());
    }
  }

  /**
   * Secures the entries that have just been added for a rename of one new file over another. The
   * entry of the replaced file may be lost in a burst, and a rollback would not take a file from
   * before that burst for the job's.
   *
   * @param madeAt when the renamed file was made
   */
  void secureReplacement(long madeAt) throws IOException {
    if (madeAt < until - Burst.NANOS) {
      segment.log().fsync();
    }
  }

  /**
   * A job on a cluster must restart by itself after the loss of a host, so it always fsyncs. So
   * does a job whose rollback could not see when a file was made.
   */
  private boolean mayBurst(Path directory, long now) throws IOException {
    return !segment.isEarly()
        && !segment.clock.usesTickets()
        && !budget.take(now)
        && segment.disk.isLocal(directory)
        && segment.disk.isLocal(segment.id.directory())
        && segment.disk.keepsBirthTimes(directory);
  }

  /** Notes that a directory has been renamed, so that the announced paths may mean others. */
  void forgetDirectories() {
    directories.clear();
  }
}
