package io.dogear.ckpt.declared.rank;

import io.dogear.base.failure.DamagedDataException;
import io.dogear.base.failure.RestartRefusedException;
import io.dogear.ckpt.declared.array.ArrayDeclaration;
import io.dogear.ckpt.declared.array.ArrayReader;
import io.dogear.ckpt.declared.array.Decomposition;
import io.dogear.ckpt.declared.array.Hyperslab;
import io.dogear.ckpt.declared.array.LocalBlock;
import io.dogear.ckpt.declared.saved.DeclaredCatalog;
import io.dogear.ckpt.declared.saved.SavedCommunicator;
import io.dogear.ckpt.declared.saved.SavedHashes;
import io.dogear.ckpt.declared.saved.SavedPoint;
import io.dogear.ckpt.declared.saved.SavedRank;
import io.dogear.ckpt.declared.saved.SavedVariables;
import io.dogear.messaging.engine.Traffic;
import io.dogear.messaging.file.OpenFiles;
import io.dogear.store.part.PartSource;
import io.dogear.store.part.SmallParts;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The saved state of one rank of a restarted job, until the program has declared all of that state.
 */
public final class RestoredDeclarations {
  private final List<PartSource> ranks;
  private final int rank;
  private final int size;
  private final Consumer<RuntimeException> onDamage;
  private final DeclaredCatalog first;

  /** This rank's saved share, or rank 0's if the number of ranks has changed. */
  private final SavedRank own;

  private final SavedPoint point;

  /** After a resize, the old ranks whose shared variables this rank compares with rank 0's. */
  private final List<Integer> compared = new ArrayList<>();

  private final Set<String> variables = new HashSet<>();
  private final Set<String> undeclared = new TreeSet<>();
  private final Set<String> discarded = new HashSet<>();

  /**
   * Reads what must be known before the program starts. {@link SavedRank#requireFit} has passed.
   *
   * @param ranks the checkpoint's parts, by rank
   * @param onDamage is told first if the checkpoint turns out to be unreadable later
   */
  public RestoredDeclarations(
      List<PartSource> ranks,
      int rank,
      int size,
      Path scratch,
      Consumer<RuntimeException> onDamage) {
    this.ranks = ranks;
    this.rank = rank;
    this.size = size;
    this.onDamage = onDamage;
    int old = isResized() ? 0 : rank;
    own = SavedRank.read(old, ranks.get(old), scratch);
    first = old == 0 ? own.catalog() : DeclaredCatalog.read(ranks.getFirst());
    point = SavedPoint.read(ranks.get(old));
    variables.addAll(own.catalog().shared());
    variables.addAll(own.catalog().perRank());
    for (int other = rank + 1; isResized() && other < ranks.size(); other += size) {
      compared.add(other);
      variables.addAll(DeclaredCatalog.read(ranks.get(other)).shared());
    }
    undeclared.addAll(variables);
    first.arrays().forEach(array -> undeclared.add(array.layout().name()));
  }

  /** Takes over the {@link SavedHashes}. Call this before the program runs. */
  public void adoptHashes(ClassLoader program) {
    SavedHashes.adopt(ranks.get(own.rank()), program);
  }

  private boolean isResized() {
    return ranks.size() != size;
  }

  private void requireSameEverywhere(String name) {
    for (int other : compared) {
      if (!SavedVariables.agree(ranks.getFirst(), ranks.get(other), name)) {
        throw new RestartRefusedException(
            "the variable '%s' was declared as shared, but ranks 0 and %d saved different values. Give the variable up with DeclaredState.discard, or resume with -n %d"
                .formatted(name, other, ranks.size()));
      }
    }
  }

  boolean has(String name) {
    return variables.contains(name) || first.array(name) != null;
  }

  boolean restoresVariable(String name) {
    return variables.contains(name) && !discarded.contains(name);
  }

  /** The saved value of a variable for which {@link #restoresVariable} holds. */
  @Nullable Object variable(String name, Class<?> type) {
    Object value;
    try {
      requireSameEverywhere(name);
      value = SavedVariables.read(ranks.get(own.rank()), name);
    } catch (DamagedDataException | UncheckedIOException e) {
      onDamage.accept(e);
      throw e;
    }
    if (value != null && !type.isInstance(value)) {
      throw new RestartRefusedException(
          "the variable '%s' is declared as %s, but the checkpoint holds a %s"
              .formatted(name, type.getTypeName(), value.getClass().getTypeName()));
    }
    undeclared.remove(name);
    return value;
  }

  void discard(String name) {
    undeclared.remove(name);
    discarded.add(name);
  }

  boolean isDiscarded(String name) {
    return discarded.contains(name);
  }

  /** Names this rank's state that can't be redistributed. Empty if there is none. */
  String immovables() {
    return ArrayDeclaration.few(own.immovables(discarded), "; ");
  }

  /**
   * Fills this rank's blocks. Any refusal is the same on all ranks.
   *
   * @param immovables all ranks' {@link #immovables} that are not empty
   * @param whole whether every saved element must have an owner
   */
  void fill(Decomposition wanted, List<LocalBlock> blocks, List<String> immovables, boolean whole) {
    String name = wanted.layout().name();
    Decomposition stored = first.array(name);
    if (stored == null) {
      throw refusal(
          name,
          "the checkpoint has no such array. To start the array afresh, call DeclaredState.discard with its name before you declare it");
    }
    if (stored.layout().element() != wanted.layout().element()
        || !Arrays.equals(stored.layout().shape(), wanted.layout().shape())) {
      throw refusal(name, "it is " + wanted.layout() + ", but was saved as " + stored.layout());
    }
    if (!immovables.isEmpty() && !stored.isSameAs(wanted)) {
      throw refusal(
          name,
          "its decomposition has changed, and these can't be redistributed: "
              + ArrayDeclaration.few(immovables, "; "));
    }
    requireCovered(
        wanted, stored, "rank %d's block of %s holds the element %s, which no rank saved");
    if (whole) {
      requireCovered(
          stored,
          wanted,
          "rank %d saved a block of %s, whose element %s is now in no rank's blocks. If the element is meant to be lost, call DeclaredState.revise before you declare the array");
    }
    try (ArrayReader reader = new ArrayReader(stored, ranks::get)) {
      blocks.forEach(reader::fill);
    } catch (DamagedDataException | UncheckedIOException e) {
      onDamage.accept(e);
      throw e;
    }
    undeclared.remove(name);
  }

  /** The complaint is a format for a rank, its block, and that block's first uncovered element. */
  private static void requireCovered(Decomposition blocks, Decomposition cover, String complaint) {
    for (int owner = 0; owner < blocks.ranks(); owner++) {
      for (Hyperslab box : blocks.boxesOf(owner)) {
        String gap = cover.firstGapIn(box);
        if (gap != null) {
          throw refusal(blocks.layout().name(), complaint.formatted(owner, box, gap));
        }
      }
    }
  }

  private static RestartRefusedException refusal(String array, String why) {
    return new RestartRefusedException("the array '" + array + "' can't be restored: " + why);
  }

  /** A saved name that nobody declares may have been renamed, and would silently start afresh. */
  void requireAllDeclared() {
    if (!undeclared.isEmpty()) {
      throw new RestartRefusedException(
          "the checkpoint holds %s, which rank %d has not declared. Declare each before the first point, or give it up with DeclaredState.discard"
              .formatted(undeclared, rank));
    }
  }

  /** Puts the pointers of the open MPI files back. No rank may be using a file meanwhile. */
  void restore(OpenFiles files) {
    PartSource share = ranks.get(own.rank());
    String part = Declarations.FILES_PART;
    try {
      files.restore(share.has(part) ? SmallParts.read(share, part) : null, size, isResized());
    } catch (DamagedDataException | UncheckedIOException e) {
      onDamage.accept(e);
      throw e;
    }
  }

  SavedPoint point() {
    return point;
  }

  List<Traffic.Head> messages() {
    return own.messages();
  }

  List<SavedCommunicator> communicators() {
    return isResized() ? List.of() : own.catalog().communicators();
  }
}
