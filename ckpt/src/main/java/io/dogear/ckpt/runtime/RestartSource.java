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
    Checkpoint checkpoint = Checkpoint.open(directory);
    PartSource share = checkpoint.parts(Math.min(rank, checkpoint.ranks() - 1));
    return new RestartSource(checkpoint, share, !DeclaredCatalog.isIn(share));
  }
}
