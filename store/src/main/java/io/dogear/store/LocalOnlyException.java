package io.dogear.store;

import io.dogear.base.failure.RestartRefusedException;

/** A checkpoint's data is on other hosts' disks, which this process can't read. */
public final class LocalOnlyException extends RestartRefusedException {
  public LocalOnlyException(long checkpoint) {
    super(
        ("checkpoint %d is only on the hosts' own disks (--local-dir). Choose a checkpoint that"
                + " 'dogear list' shows in the job directory, or take one there with 'dogear"
                + " checkpoint --name'")
            .formatted(checkpoint));
  }
}
