package io.dogear.files.tracking;

import io.dogear.base.file.WriteFence;
import io.dogear.files.format.FileName;
import io.dogear.files.jdk.IoObserver.CallResult;
import io.dogear.files.journal.FileJournal;
import java.io.IOException;
import java.nio.file.Path;

/** What the parts of a {@link FileTracker} have in common. */
record TrackingContext(
    FileJournal journal,
    HostLocalFiles hostLocal,
    UnsavableResources unsavable,
    FileNames names,
    FileGuards guards,
    SetUpOutputs setUp,
    ResourceObserver resources,
    WriteFence fence) {
  /** Lets a change go ahead once the fence does, as the last step before the system call. */
  CallResult fenced(CallResult result) {
    fence.enter();
    return outcome -> {
      fence.leave();
      result.accept(outcome);
    };
  }

  CallResult completing(FileJournal.Completion completion) {
    return fenced(result -> completion.complete(result != CallResult.FAILED));
  }

  /** A symbolic link may lead into a class-path directory, or out of one. */
  void changingResource(Path given, FileName name) throws IOException {
    resources.changing(name.real());
    resources.changing(given.toAbsolutePath().normalize());
  }

  /**
   * Whether a change is within a rollback's reach. If not, no checkpoint is taken while the file
   * exists, and no checkpoint is resumed after a change that would come out differently a second
   * time.
   */
  boolean isJournalled(FileName name, boolean buildsOnContents) throws IOException {
    if (!hostLocal.isOutOfReach(name.real())) {
      return true;
    }
    unsavable.wroteLocally(name.real());
    if (buildsOnContents) {
      journal.addGap(
          name.real().toString(),
          new IOException("the file is on a disk that only the rank's own host can see"));
    }
    return false;
  }
}
