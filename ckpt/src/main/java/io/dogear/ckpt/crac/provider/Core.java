package io.dogear.ckpt.crac.provider;

import io.dogear.ckpt.runtime.RankRuntime;
import java.util.List;

/** What {@code org.crac.Core} calls. */
public final class Core {
  private Core() {}

  public static Context getGlobalContext() {
    return new Context();
  }

  /** Checkpoints the whole job, and returns when that is durable. */
  public static void checkpointRestore() throws CheckpointException {
    RankRuntime runtime = RankRuntime.current();
    if (runtime == null) {
      throw new UnsupportedOperationException(
          "this JVM takes no checkpoints: start it with 'dogear run'");
    }
    List<Throwable> failures = runtime.crac().checkpoint(runtime.agent());
    if (!failures.isEmpty()) {
      CheckpointException failure = new CheckpointException();
      failures.forEach(failure::addSuppressed);
      throw failure;
    }
  }
}
