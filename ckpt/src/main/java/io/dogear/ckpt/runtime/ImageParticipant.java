package io.dogear.ckpt.runtime;

import io.dogear.base.failure.RetryAtNextCallException;
import io.dogear.ckpt.cut.CutParticipant;
import io.dogear.image.JvmImage;
import io.dogear.image.environment.JvmEnvironment;
import io.dogear.image.loader.Program;
import io.dogear.messaging.call.Call;
import io.dogear.messaging.call.Rank;
import io.dogear.store.part.PartSink;
import io.dogear.store.part.PartSource;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Starts or resumes the program, and saves it as an image of its JVM. */
final class ImageParticipant implements CutParticipant {
  private final Rank rank;
  private final Program program;
  private final @Nullable SavedCall resumedCall;
  private final JvmImage image;

  /** Loads the saved image, if one is given. */
  ImageParticipant(
      Rank rank, Program program, JvmEnvironment environment, @Nullable PartSource saved) {
    this.rank = rank;
    this.program = program;
    boolean describesBuild = rank.engine().rank() == 0;
    if (saved == null) {
      resumedCall = null;
      image = new JvmImage(program, environment, describesBuild);
    } else {
      resumedCall = new SavedCall(null);
      image =
          JvmImage.restore(program, environment, describesBuild, List.of(resumedCall, rank), saved);
    }
  }

  /** Runs the program to its end, from its {@code main} or from the call that it was saved in. */
  void runProgram() throws Throwable {
    SavedCall call = resumedCall;
    if (call == null) {
      program.start();
    } else {
      image.resume(() -> rank.resume(call.take()));
    }
  }

  @Override
  public void warmUp() {
    image.prepare();
  }

  @Override
  public void prepare(long checkpoint, Call call) {
    if (!rank.isMainThread()) {
      throw new RetryAtNextCallException(
          "thread '%s' is in %s, and only the main thread can be saved"
              .formatted(Thread.currentThread().getName(), call.name()));
    }
    image.beginCapture(checkpoint);
  }

  @Override
  public void save(long checkpoint, Call call, PartSink parts) {
    image.write(List.of(new SavedCall(call), rank), parts);
  }

  @Override
  public void release() {
    image.endCapture();
  }

  @Override
  public void fsync(long checkpoint) {
    image.verifyResumable();
  }
}
