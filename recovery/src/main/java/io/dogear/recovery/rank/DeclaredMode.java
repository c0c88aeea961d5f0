package io.dogear.recovery.rank;

import static java.util.Objects.requireNonNull;

import io.dogear.ckpt.cut.Checkpointer;
import io.dogear.ckpt.cut.StateSource;
import io.dogear.ckpt.declared.rank.DeclaredRank;
import io.dogear.ckpt.declared.rank.Inheritance;
import io.dogear.ckpt.declared.saved.SavedClasses;
import io.dogear.ckpt.environment.Surroundings;
import io.dogear.ckpt.files.ProgramFiles;
import io.dogear.ckpt.loader.ProgramLoader;
import io.dogear.ckpt.part.PartSink;
import io.dogear.ckpt.store.Checkpoint;
import io.dogear.datatype.objects.StoredObjects;
import io.dogear.messaging.call.Call;
import io.dogear.messaging.call.Rank;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Turns a rank into one that saves what its program declares: when the program first asks, or from
 * the start if the job is resumed from such a checkpoint. An image of its set-up would lose that.
 */
final class DeclaredMode implements Supplier<DeclaredRank>, StateSource {
  private final Rank rank;
  private final Checkpointer checkpointer;
  private final RankState state;
  private final ProgramFiles files;
  private volatile @Nullable DeclaredRank declared;
  private volatile @Nullable SavedClasses classes;

  DeclaredMode(Rank rank, Checkpointer checkpointer, RankState state, ProgramFiles files) {
    this.files = files;
    this.rank = rank;
    this.checkpointer = checkpointer;
    this.state = state;
  }

  /** Goes on from a checkpoint of declared state. Call it before the program starts. */
  void resume(Checkpoint checkpoint, ClassLoader program, Path scratch, Fate fate) {
    Inheritance inheritance =
        new Inheritance(
            checkpoint.partsByRank(),
            rank.engine().rank(),
            rank.engine().size(),
            scratch,
            damage -> fate.couldNotStart(damage, true));
    inheritance.adoptHashes(program);
    files.resumeDeclared(checkpoint.partsByRank());
    begin(inheritance);
  }

  @Override
  public synchronized DeclaredRank get() {
    DeclaredRank current = declared;
    return current == null ? begin(null) : current;
  }

  private DeclaredRank begin(@Nullable Inheritance inheritance) {
    DeclaredRank begun = new DeclaredRank(rank, checkpointer, inheritance, files::endSetUp);
    // The program has moved in, so the system's loader is its own.
    classes = new SavedClasses((ProgramLoader) ClassLoader.getSystemClassLoader());
    declared = begun;
    state.takeFrom(this);
    return begun;
  }

  /** Whether the job has been declared. */
  boolean isOn() {
    return declared != null;
  }

  /** Does the slow part of a first capture, on any thread. */
  void prepare() {
    byte[] _ = StoredObjects.encode(new ArrayList<>(List.of(0)));
    requireNonNull(classes).update();
  }

  /** Fails a job that ends without having gone on from its checkpoint. */
  void finalized() {
    DeclaredRank current = declared;
    if (current != null) {
      current.requireTakenUp();
    }
  }

  @Override
  public void capture(long number, Call call, PartSink parts) {
    requireNonNull(declared).source().capture(number, call, parts);
    requireNonNull(classes).write(parts);
    Surroundings.current().cutFiles(number, parts);
  }
}
