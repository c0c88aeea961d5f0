package io.dogear.ckpt.declared.rank;

import io.dogear.base.encoding.Decoder;
import io.dogear.base.encoding.Encoder;
import io.dogear.base.failure.CheckpointDeclinedException;
import io.dogear.base.failure.RestartRefusedException;
import io.dogear.ckpt.cut.CheckpointAgent;
import io.dogear.ckpt.cut.CheckpointPoints;
import io.dogear.ckpt.cut.CutParticipant;
import io.dogear.ckpt.declared.array.ArrayDeclaration;
import io.dogear.ckpt.declared.array.ArrayLayout;
import io.dogear.ckpt.declared.array.Decomposition;
import io.dogear.ckpt.declared.array.LocalBlock;
import io.dogear.ckpt.declared.saved.SavedRank;
import io.dogear.messaging.call.Rank;
import io.dogear.store.CheckpointNames;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A rank from the moment that its job is declared. The program reaches it through {@code
 * DeclaredState}, which says what each method does.
 */
public final class DeclaredRank {
  private static final Pattern NAME = Pattern.compile("[\\p{L}\\p{N}_][\\p{L}\\p{N}_. -]{0,99}");

  private final Rank rank;
  private final CheckpointAgent agent;
  private final CheckpointPoints checkpointPoints;
  private final Declarations declarations;
  private final DeclarationExchange exchange;
  private final Runnable setUpEnded;

  /** Null in a job that started from zero. */
  private final @Nullable RestartCheck restart;

  /** Null in a job that started from zero, and from the first point on. */
  private @Nullable RestoredDeclarations restored;

  private boolean inLoop;
  private long points;

  /** The number of the next point at which {@link #checkAtPoint} runs. */
  private long nextCheckedPoint;

  /**
   * From now on, the rank cuts only at its checkpoint points.
   *
   * @param setUpEnded is run at the first point; after a restart, once all ranks are there
   */
  public DeclaredRank(
      Rank rank,
      CheckpointAgent agent,
      @Nullable RestoredDeclarations restored,
      Runnable setUpEnded) {
    this.setUpEnded = setUpEnded;
    this.rank = rank;
    this.agent = agent;
    this.declarations = new Declarations(rank);
    this.exchange = new DeclarationExchange(rank);
    this.restored = restored;
    this.restart = restored == null ? null : new RestartCheck(restored.point());
    if (restored != null) {
      restored.point().names().forEach(declarations::addCheckpointName);
      declarations.addPreparation(this::requireWorthSaving);
    }
    this.checkpointPoints = new CheckpointPoints(rank, agent);
  }

  /** What each cut saves from now on. */
  public CutParticipant declarations() {
    return declarations;
  }

  /** Whether the job started from a checkpoint of declared state. */
  public boolean isResumed() {
    return restart != null;
  }

  /** Whether the checkpoint holds something of this name. */
  public boolean wasSaved(String name) {
    requireSetUp();
    return restored != null && restored.has(name);
  }

  /** Gives up what the checkpoint holds under this name. */
  public void discard(String name) {
    requireSetUp();
    if (restored != null) {
      restored.discard(name);
    }
  }

  /** Lets set-up change what the checkpoint holds under this name. */
  public void revise(String name) {
    requireSetUp();
    if (restart != null) {
      restart.revise(name);
    }
  }

  /** Declares a variable, and hands its saved value, if it has one, to {@code restore}. */
  public void variable(
      String name,
      Class<?> type,
      boolean shared,
      Supplier<? extends @Nullable Object> value,
      Consumer<@Nullable Object> restore) {
    locked(
        () -> {
          requireNew(name);
          if (restart != null && restored != null && restored.restoresVariable(name)) {
            Object initial = value.get();
            restore.accept(restored.variable(name, type));
            restart.restoredVariable(name, value, initial);
          }
          declarations.addVariable(name, shared, value);
        });
  }

  /** With all ranks: declares an array, and fills its blocks after a restart. */
  public void array(ArrayLayout layout, List<LocalBlock> blocks) {
    locked(
        () -> {
          String name = layout.name();
          List<String> immovables = new ArrayList<>();
          Decomposition all = agree(layout, blocks, immovables);
          requireNew(name);
          if (restart != null && restored != null && !restored.isDiscarded(name)) {
            restored.fill(all, blocks, immovables, !restart.isRevised(name));
            restart.restoredArray(layout, blocks);
          }
          declarations.putArray(all, blocks);
        });
  }

  /** With all ranks: replaces an array's blocks. */
  public void redistribute(ArrayLayout layout, List<LocalBlock> blocks) {
    locked(
        () -> {
          Decomposition all = agree(layout, blocks, new ArrayList<>());
          if (!declarations.hasArray(layout.name())) {
            throw new IllegalArgumentException("no array '" + layout.name() + "' is declared");
          }
          if (restart != null) {
            restart.revise(layout.name());
          }
          declarations.putArray(all, blocks);
        });
  }

  private Decomposition agree(
      ArrayLayout layout, List<LocalBlock> blocks, List<String> immovables) {
    Encoder own = new Encoder();
    ArrayDeclaration.of(layout, blocks, restored != null && restored.isDiscarded(layout.name()))
        .write(own);
    own.putString(restored == null ? "" : restored.immovables());
    List<ArrayDeclaration> perRank = new ArrayList<>();
    for (byte[] bytes : exchange.allGather("declaring " + layout.name(), own.toBytes())) {
      Decoder in = new Decoder(bytes, "a declaration");
      perRank.add(ArrayDeclaration.read(in));
      immovables.add(in.getString());
    }
    immovables.removeIf(String::isEmpty);
    return ArrayDeclaration.combine(perRank);
  }

  /** Adds something to run at each cut. */
  public void beforeSave(Runnable preparation) {
    locked(() -> declarations.addPreparation(preparation));
  }

  public void point() {
    if (++points >= nextCheckedPoint) {
      locked(this::checkAtPoint);
    }
    checkpointPoints.pass(null);
  }

  /** With all ranks: passes a point, and stays there until a checkpoint at it has ended. */
  public void checkpoint(@Nullable String name) {
    String checked = name == null ? null : CheckpointNames.check(name);
    locked(
        () -> {
          // The name must not move to the later state that set-up has just been given.
          boolean taken =
              rank.engine().rank() == 0
                  && checked != null
                  && restart != null
                  && restart.wouldRepeat(checked);
          if (++points >= nextCheckedPoint) {
            checkAtPoint();
          }
          String failure = checkpointTogether(checked, taken);
          if (!failure.isEmpty()) {
            throw new CheckpointDeclinedException(failure);
          }
        });
  }

  /** Only rank 0 asks, since ranks that come one by one can't tell which checkpoint is theirs. */
  private String checkpointTogether(@Nullable String name, boolean taken) {
    String call = "checkpoint";
    exchange.barrier(call);
    if (rank.engine().rank() != 0) {
      checkpointPoints.pass(() -> exchange.awaitAnnouncement(call));
      return exchange.takeAnnouncement(call);
    }
    String failure = "";
    try {
      checkpointPoints.pass(taken ? null : () -> agent.checkpointHere(name));
      if (name != null) {
        declarations.addCheckpointName(name);
      }
    } catch (CheckpointDeclinedException e) {
      failure = String.valueOf(e.getMessage());
    }
    exchange.announce(call, failure);
    return failure;
  }

  /**
   * Ends set-up at the first point. After a restart, also runs the {@link RestartCheck}: at every
   * point until the rank is back where it was cut, and then each time that the count of points has
   * doubled.
   */
  private void checkAtPoint() {
    if (restored != null) {
      restored.requireAllDeclared();
    }
    if (restart != null) {
      restart.atPoint(rank.engine().rank());
    }
    if (!inLoop) {
      rank.liveHandles().files().endSetUp();
    }
    if (restored != null) {
      ChannelReplay.run(rank, exchange, restored, this::endRepeatedSetUp);
      restored = null;
    } else if (!inLoop) {
      setUpEnded.run();
    }
    inLoop = true;
    nextCheckedPoint = restart == null ? Long.MAX_VALUE : restart.isBack() ? 2 * points : 0;
  }

  /** Runs once all ranks are at their first point, and before any of them goes on. */
  private void endRepeatedSetUp() {
    // Another rank's set-up may have written to a window since this rank came to the point.
    if (restart != null && rank.engine().windowHandler() != null) {
      restart.requireUnchangedByOthers(rank.engine().rank());
    }
    setUpEnded.run();
  }

  private void requireWorthSaving() {
    try {
      requireTakenUp();
    } catch (RestartRefusedException e) {
      nextCheckedPoint = 0;
      throw new CheckpointDeclinedException(String.valueOf(e.getMessage()));
    }
  }

  /**
   * At a cut and at the end of the job: checks that the program has used its restored state.
   *
   * @throws RestartRefusedException if the program has ignored some of that state
   */
  public void requireTakenUp() {
    if (restart != null) {
      restart.requireInitialValuesUnused(rank.engine().rank());
    }
    if (restored != null) {
      restored.requireAllDeclared();
      if (!restored.messages().isEmpty()) {
        throw new RestartRefusedException(
            "the job passed no checkpoint point, so it never got "
                + SavedRank.describe(restored.messages().getFirst().envelope()));
      }
    }
  }

  private void requireSetUp() {
    if (inLoop) {
      throw new IllegalStateException("state must be declared before the first checkpoint point");
    }
  }

  private void requireNew(String name) {
    requireSetUp();
    if (!NAME.matcher(name).matches()) {
      throw new IllegalArgumentException(
          "'%s' can't be a name: use up to 100 letters, digits and '_', with any ' ', '.' or '-' after the first"
              .formatted(name));
    } else if (declarations.has(name)) {
      throw new IllegalArgumentException("'" + name + "' is declared already");
    }
  }

  private void locked(Runnable work) {
    rank.enter();
    try {
      agent.requireOpen();
      work.run();
    } finally {
      rank.exit();
    }
  }
}
