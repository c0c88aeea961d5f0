package io.dogear.recovery.rank;

import static java.util.Objects.requireNonNull;

import io.dogear.ckpt.cut.Checkpointer;
import io.dogear.ckpt.cut.StateSource;
import io.dogear.ckpt.declared.rank.DeclaredRank;
import io.dogear.ckpt.declared.rank.RestoredDeclarations;
import io.dogear.ckpt.declared.saved.SavedClasses;
import io.dogear.datatype.objects.StoredObjects;
import io.dogear.files.tracking.ProgramFiles;
import io.dogear.image.environment.JvmEnvironment;
import io.dogear.image.loader.ProgramLoader;
import io.dogear.messaging.call.Call;
import io.dogear.messaging.call.Rank;
import io.dogear.store.Checkpoint;
import io.dogear.store.part.PartSink;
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
  private final JvmEnvironment environment;
  private volatile @Nullable DeclaredRank declared;
  private volatile @Nullable SavedClasses classes;

  DeclaredMode(
      Rank rank,
      Checkpointer checkpointer,
      RankState state,
      ProgramFiles files,
      JvmEnvironment environment) {
    this.environment = environment;
    this.files = files;
    this.rank = rank;
    this.checkpointer = checkpointer;
    this.state = state;
  }

  /** Goes on from a checkpoint of declared state. Call it before the program starts. */
  void resume(Checkpoint checkpoint, ClassLoader program, Path scratch, RankExit fate) {
    RestoredDeclarations inheritance =
        new RestoredDeclarations(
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

  private DeclaredRank begin(@Nullable RestoredDeclarations inheritance) {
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
    environment.cutFiles(number, parts);
  }
}
