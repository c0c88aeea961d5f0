package io.dogear.ckpt.runtime;

import io.dogear.ckpt.cut.CutParticipant;
import io.dogear.image.JvmImage;
import io.dogear.image.change.Migration;
import io.dogear.image.environment.JvmEnvironment;
import io.dogear.image.loader.Program;
import io.dogear.image.threads.Safepoint;
import io.dogear.messaging.call.Call;
import io.dogear.messaging.call.Rank;
import io.dogear.store.part.PartSink;
import io.dogear.store.part.PartSource;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Starts or resumes the program, and saves it as an image of its JVM. */
final class ImageParticipant implements CutParticipant {
  private final Rank rank;
  private final Program program;
  private final JvmImage image;
  private final boolean isRestored;

  /** Loads the saved image, if one is given. */
  ImageParticipant(
      Rank rank, Program program, JvmEnvironment environment, @Nullable PartSource saved) {
    this.rank = rank;
    this.program = program;
    this.isRestored = saved != null;
    boolean describesBuild = rank.engine().rank() == 0;
    image =
        saved == null
            ? new JvmImage(program, environment, describesBuild)
            : JvmImage.restore(
                program, environment, describesBuild, List.of(rank), saved, Migration.ofThisRank());
  }

  /**
   * Runs the program's main thread to its end, from {@code main} or from where it was saved.
   *
   * @param giveUp ends the rank for a failure that the program must not catch
   */
  void runProgram(Consumer<RuntimeException> giveUp) throws Throwable {
    if (isRestored) {
      image.resume(call -> rank.resume((Call) call), giveUp);
    } else {
      program.start();
    }
  }

  /** Stops a thread that is in a call, if another thread is taking a cut. */
  void stopIfAsked(Call call) {
    if (Safepoint.isRequested()) {
      // This thread has disarmed the rank, and others may be waiting in their own calls.
      rank.arm();
      rank.withoutEngine(() -> Safepoint.stopIn(call));
    }
  }

  @Override
  public void warmUp() {
    image.prepare();
  }

  @Override
  public boolean isSavableOutsideCalls() {
    return image.isSavableOutsideCalls();
  }

  @Override
  public void prepare(long checkpoint, @Nullable Call call) {
    image.beginCapture(checkpoint, call, rank::withoutEngine);
  }

  @Override
  public void save(long checkpoint, PartSink parts) {
    image.write(List.of(rank), parts);
  }

  @Override
  public void release(boolean standsStill) {
    image.endCapture(standsStill);
  }

  @Override
  public void fsync(long checkpoint) {
    image.verifyResumable();
  }

  @Override
  public void ended(long checkpoint) {
    image.releaseThreads();
  }
}
