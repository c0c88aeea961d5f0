package io.dogear.ckpt.runtime;

import static java.util.Objects.requireNonNull;

import io.dogear.ckpt.cut.CheckpointAgent;
import io.dogear.ckpt.cut.CutParticipant;
import io.dogear.ckpt.declared.rank.DeclaredRank;
import io.dogear.ckpt.declared.rank.RestoredDeclarations;
import io.dogear.ckpt.declared.saved.SavedClasses;
import io.dogear.datatype.objects.StoredObjects;
import io.dogear.files.tracking.ProgramFiles;
import io.dogear.image.environment.JvmEnvironment;
import io.dogear.image.loader.ProgramLoader;
import io.dogear.messaging.call.Call;
import io.dogear.messaging.call.Rank;
import io.dogear.store.part.PartSink;
import io.dogear.store.part.PartSource;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Saves what the program has declared. A job that resumes such a checkpoint is declared from its
 * start, because an image of its set-up would lose the state that set-up has yet to take up.
 */
final class DeclaredParticipant implements CutParticipant {
  private final Rank rank;
  private final ProgramLoader loader;
  private final JvmEnvironment environment;
  private final ProgramFiles files;
  private final PlacementParticipant placement;

  /** Both are made on first use, so that a job that never declares loads none of their classes. */
  private volatile @Nullable DeclaredRank declared;

  private @Nullable SavedClasses classes;

  DeclaredParticipant(
      Rank rank,
      ProgramLoader loader,
      JvmEnvironment environment,
      ProgramFiles files,
      PlacementParticipant placement) {
    this.rank = rank;
    this.loader = loader;
    this.environment = environment;
    this.files = files;
    this.placement = placement;
  }

  /** Goes on from the shares of a checkpoint. Call this before the program starts. */
  void resume(
      List<PartSource> shares,
      CheckpointAgent agent,
      Path scratch,
      Consumer<RuntimeException> giveUp) {
    RestoredDeclarations restored =
        new RestoredDeclarations(
            shares, rank.engine().rank(), rank.engine().size(), scratch, giveUp);
    restored.adoptHashes(loader);
    files.resumeDeclared(shares);
    declared = new DeclaredRank(rank, agent, restored, this::endSetUp);
  }

  synchronized DeclaredRank open(CheckpointAgent agent) {
    if (declared == null) {
      declared = new DeclaredRank(rank, agent, null, this::endSetUp);
    }
    return declared;
  }

  private void endSetUp() {
    placement.endSetUp();
    files.endSetUp();
  }

  /** Fails a job that ends without having gone on from its checkpoint. */
  void requireTakenUp() {
    if (declared != null) {
      declared.requireTakenUp();
    }
  }

  private synchronized SavedClasses classes() {
    if (classes == null) {
      classes = new SavedClasses(loader);
    }
    return classes;
  }

  @Override
  public void warmUp() {
    byte[] _ = StoredObjects.encode(new ArrayList<>(List.of(0)));
    classes().update();
  }

  @Override
  public void prepare(long checkpoint, @Nullable Call call) {
    requireNonNull(declared).declarations().prepare(checkpoint, call);
  }

  @Override
  public void save(long checkpoint, PartSink parts) throws IOException {
    requireNonNull(declared).declarations().save(checkpoint, parts);
    classes().write(parts);
    environment.cutFiles(checkpoint, parts);
  }
}
