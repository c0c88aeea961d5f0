package io.dogear.ckpt.runtime;

import io.dogear.ckpt.declared.saved.DeclaredCatalog;
import io.dogear.store.Checkpoint;
import io.dogear.store.part.PartSource;
import java.nio.file.Path;

/**
 * The checkpoint that a rank starts from.
 *
 * @param share this rank's parts, or the last rank's in a declared job that has gained ranks
 * @param isImage whether the checkpoint holds JVM images, and not declared state
 */
public record RestartSource(Checkpoint checkpoint, PartSource share, boolean isImage) {
  static RestartSource open(Path directory, int rank) {
    return of(Checkpoint.open(directory), rank);
  }

  /** This source, or else one for the same checkpoint as the supervision has reached it. */
  RestartSource through(RankSupervision supervision, int rank) {
    Checkpoint reached = supervision.reach(checkpoint);
    return reached.equals(checkpoint) ? this : of(reached, rank);
  }

  private static RestartSource of(Checkpoint checkpoint, int rank) {
    PartSource share = checkpoint.parts(Math.min(rank, checkpoint.ranks() - 1));
    return new RestartSource(checkpoint, share, !DeclaredCatalog.isIn(share));
  }
}
