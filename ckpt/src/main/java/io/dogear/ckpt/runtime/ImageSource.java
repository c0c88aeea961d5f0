package io.dogear.ckpt.runtime;

import io.dogear.ckpt.cut.StateSource;
import io.dogear.image.JvmImage;
import io.dogear.image.environment.JvmEnvironment;
import io.dogear.image.loader.Program;
import io.dogear.messaging.call.Call;
import io.dogear.messaging.call.Rank;
import io.dogear.store.part.PartSink;
import io.dogear.store.part.PartSource;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The state of a rank as an image of its JVM. */
public final class ImageSource implements StateSource {
  private final Rank rank;
  private final SavedCall resumedCall = new SavedCall(null);
  private final JvmImage image;

  public ImageSource(
      Rank rank, Program program, JvmEnvironment environment, @Nullable PartSource saved) {
    this.rank = rank;
    boolean first = rank.engine().rank() == 0;
    this.image =
        saved == null
            ? new JvmImage(program, environment, first)
            : JvmImage.restore(program, environment, first, List.of(resumedCall, rank), saved);
  }

  public void prepare() {
    image.prepare();
  }

  public void resume() throws Throwable {
    image.resume(() -> rank.resume(resumedCall.take()));
  }

  @Override
  public void capture(long number, Call call, PartSink parts) {
    image.beginCapture(number);
    try {
      image.write(List.of(new SavedCall(call), rank), parts);
    } finally {
      image.endCapture();
    }
  }

  @Override
  public void force(long number) {
    image.verifyResumable();
  }
}
