package io.dogear.ckpt.declared.rank;

import io.dogear.base.failure.CheckpointDeclinedException;
import io.dogear.ckpt.cut.CutParticipant;
import io.dogear.ckpt.declared.array.ArrayWriter;
import io.dogear.ckpt.declared.array.Decomposition;
import io.dogear.ckpt.declared.array.LocalBlock;
import io.dogear.ckpt.declared.saved.DeclaredCatalog;
import io.dogear.ckpt.declared.saved.SavedCommunicator;
import io.dogear.ckpt.declared.saved.SavedHashes;
import io.dogear.ckpt.declared.saved.SavedPoint;
import io.dogear.ckpt.declared.saved.SavedVariables;
import io.dogear.messaging.call.Call;
import io.dogear.messaging.call.Rank;
import io.dogear.messaging.file.OpenFiles;
import io.dogear.store.part.PartSink;
import io.dogear.store.part.SmallParts;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Holds and saves what a rank has declared. The caller holds the engine. */
final class Declarations implements CutParticipant {
  /** The part with the pointers of the open MPI files. */
  static final String FILES_PART = "mpi-files";

  private record OwnArray(Decomposition all, List<LocalBlock> blocks) {}

  private final Rank rank;
  private final Map<String, Supplier<? extends @Nullable Object>> shared = new LinkedHashMap<>();
  private final Map<String, Supplier<? extends @Nullable Object>> perRank = new LinkedHashMap<>();
  private final Map<String, OwnArray> arrays = new LinkedHashMap<>();
  private final List<Runnable> preparations = new ArrayList<>();
  private final Set<String> checkpointNames = new LinkedHashSet<>();

  Declarations(Rank rank) {
    this.rank = rank;
  }

  boolean has(String name) {
    return shared.containsKey(name) || perRank.containsKey(name) || hasArray(name);
  }

  boolean hasArray(String name) {
    return arrays.containsKey(name);
  }

  void addVariable(String name, boolean isShared, Supplier<? extends @Nullable Object> value) {
    (isShared ? shared : perRank).put(name, value);
  }

  void putArray(Decomposition all, List<LocalBlock> blocks) {
    arrays.put(all.layout().name(), new OwnArray(all, blocks));
  }

  void addPreparation(Runnable preparation) {
    preparations.add(preparation);
  }

  /** Notes that the program has given this name to a checkpoint. */
  void addCheckpointName(String name) {
    checkpointNames.add(name);
  }

  @Override
  public void prepare(long checkpoint, @Nullable Call call) {
    if (rank.liveHandles().uncollected() > 0) {
      throw new CheckpointDeclinedException(
          "a request or a matched probe is still pending at the checkpoint point; wait for it"
              + " before the point");
    }
    preparations.forEach(Runnable::run);
  }

  @Override
  public void save(long checkpoint, PartSink parts) {
    SavedHashes hashes = new SavedHashes();
    shared.forEach((name, value) -> SavedVariables.write(parts, name, value.get(), hashes));
    perRank.forEach((name, value) -> SavedVariables.write(parts, name, value.get(), hashes));
    hashes.write(parts);
    arrays.values().forEach(array -> ArrayWriter.write(array.all.layout(), array.blocks, parts));
    new SavedPoint(PointLocation.ofPoint(), List.copyOf(checkpointNames)).write(parts);
    new DeclaredCatalog(
            List.copyOf(shared.keySet()),
            List.copyOf(perRank.keySet()),
            rank.liveHandles().communicators().stream()
                .map(
                    each ->
                        new SavedCommunicator(each.context(), each.identity(), each.collectives()))
                .toList(),
            rank.engine().rank() == 0
                ? arrays.values().stream().map(OwnArray::all).toList()
                : List.of())
        .write(parts);
    OpenFiles files = rank.liveHandles().files();
    if (!files.isEmpty()) {
      SmallParts.write(parts, FILES_PART, files.save(rank.engine().size()));
    }
  }
}
