package io.dogear.ckpt.declared;

import io.dogear.base.failure.CheckpointDeclinedException;
import io.dogear.base.failure.RestartRefusedException;
import io.dogear.ckpt.Declined;
import io.dogear.ckpt.Refused;
import io.dogear.ckpt.declared.array.LocalBlock;
import io.dogear.ckpt.declared.rank.DeclaredRank;
import io.dogear.ckpt.runtime.PlainDeclarations;
import io.dogear.ckpt.runtime.RankRuntime;
import java.lang.invoke.MethodType;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The state that a program names for itself. Its checkpoints hold only that and the messages in
 * flight. A restart runs {@code main} again, and each declaration gives back what was saved, so the
 * code, the JDK and the number of ranks may all have changed.
 *
 * {@snippet :
 * DeclaredState state = DeclaredState.open();
 * Variable<Integer> step = state.shared("step", Integer.class, 0);
 * state.array(
 *     GlobalArray.of("plate", double.class, side, side),
 *     Block.at(top, 0).sized(rows, side).in(() -> cells));
 * for (; step.get() < steps; step.set(step.get() + 1)) {
 *   state.point();
 *   compute();
 * }
 * }
 *
 * <p>A checkpoint that does not fit the declarations is {@link Refused}, and stays as it is.
 */
public final class DeclaredState {
  private final DeclaredRank rank;

  DeclaredState(DeclaredRank rank) {
    this.rank = rank;
  }

  /** This rank's state. From the first call on, the job is saved only at its points. */
  public static DeclaredState open() {
    RankRuntime runtime = RankRuntime.current();
    return new DeclaredState(runtime == null ? PlainDeclarations.open() : runtime.declare());
  }

  /** Whether this run started from a checkpoint of declared state. */
  public boolean isResumed() {
    return rank.isResumed();
  }

  /**
   * Declares a variable that has the same value on all ranks at every point. Reach it only through
   * the result: after a restart, that holds another object than {@code initial}.
   *
   * @param initial its value unless the checkpoint holds one
   */
  public <T extends @Nullable Object> Variable<T> shared(
      String name, Class<? super T> type, T initial) {
    return variable(name, type, true, initial);
  }

  /**
   * Declares a variable of this rank's own. It ties the checkpoint to its number of ranks and its
   * decomposition.
   *
   * @param initial its value unless the checkpoint holds one
   */
  public <T extends @Nullable Object> Variable<T> perRank(
      String name, Class<? super T> type, T initial) {
    return variable(name, type, false, initial);
  }

  @SuppressWarnings({"unchecked", "NullAway"}) // Its class was checked, and a null was once set.
  private <T extends @Nullable Object> Variable<T> variable(
      String name, Class<?> type, boolean shared, T initial) {
    Variable<T> variable = new Variable<>(initial);
    Class<?> boxed = MethodType.methodType(type).wrap().returnType();
    withPublicErrors(
        () -> rank.variable(name, boxed, shared, variable::get, saved -> variable.set((T) saved)));
    return variable;
  }

  /**
   * Declares a global array and the blocks of it that this rank owns, if any. After a restart it
   * fills them. All ranks must call it, and declare their arrays in the same order.
   *
   * @throws IllegalArgumentException on every rank, if they describe the array differently, or a
   *     block overlaps another, leaves the array or does not fit its buffer
   */
  public void array(GlobalArray array, Block... blocks) {
    withPublicErrors(() -> rank.array(array.layout, local(blocks)));
  }

  /**
   * Gives a declared array other blocks, whose contents the program has moved by itself. All ranks
   * must call it between the same two points.
   *
   * @throws IllegalArgumentException as {@link #array} does
   */
  public void redistribute(GlobalArray array, Block... blocks) {
    withPublicErrors(() -> rank.redistribute(array.layout, local(blocks)));
  }

  private static List<LocalBlock> local(Block[] blocks) {
    return Arrays.stream(blocks).map(Block::toLocal).toList();
  }

  /** Before the first point: whether the checkpoint holds a variable or an array of this name. */
  public boolean wasSaved(String name) {
    return rank.wasSaved(name);
  }

  /**
   * Gives up whatever the checkpoint holds under this name. If the name is declared after this, it
   * starts afresh.
   */
  public void discard(String name) {
    withPublicErrors(() -> rank.discard(name));
  }

  /**
   * Says that set-up means to change what the checkpoint holds under this name, as when it fills in
   * a new field. Any other change before the first point is refused. If this comes before an array
   * is declared, its blocks may also leave saved elements out, which are then lost.
   */
  public void revise(String name) {
    withPublicErrors(() -> rank.revise(name));
  }

  /**
   * Runs this inside the point at each cut, to flush a file or to fetch state from elsewhere. It
   * must make no MPI call, and an exception from it declines the checkpoint.
   */
  public void beforeSave(Runnable preparation) {
    rank.beforeSave(preparation);
  }

  /**
   * Marks a place where the declared state is whole. Put it at the top of the loop, so that a
   * restart reaches it before it changes that state. All ranks must pass the same number of points,
   * each in its own time, and a checkpoint cuts them all at the same one.
   *
   * @throws Refused if a restart has changed its state on the way here
   */
  public void point() {
    withPublicErrors(() -> rank.point());
  }

  /**
   * A {@link #point} that takes a checkpoint, and returns when that is durable. All ranks must call
   * it.
   *
   * @param name the checkpoint's name, which keeps it from being pruned, or null. If a restart
   *     comes by here again on the way to where it was cut, the name stays with the earlier
   *     checkpoint
   * @throws Declined on every rank, if the checkpoint was not committed
   */
  public void checkpoint(@Nullable String name) {
    withPublicErrors(() -> rank.checkpoint(name));
  }

  private static void withPublicErrors(Runnable call) {
    try {
      call.run();
    } catch (CheckpointDeclinedException e) {
      throw new Declined(String.valueOf(e.getMessage()));
    } catch (RestartRefusedException e) {
      throw new Refused(String.valueOf(e.getMessage()));
    }
  }
}
