package io.dogear.ckpt.runtime;

import io.dogear.base.failure.CheckpointDeclinedException;
import io.dogear.ckpt.cut.CheckpointAgent;
import io.dogear.ckpt.cut.CheckpointListener;
import io.dogear.ckpt.cut.ShareWriter;
import io.dogear.ckpt.declared.rank.DeclaredRank;
import io.dogear.messaging.call.Rank;
import io.dogear.messaging.plain.PlainRank;
import java.lang.reflect.Proxy;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Declared state in a JVM that {@code dogear run} did not start. The program runs from zero, its
 * declarations are checked, and any checkpoint that it asks for is declined.
 */
public final class PlainDeclarations {
  private static @Nullable DeclaredRank declared;

  private PlainDeclarations() {}

  /** This rank's declared state. */
  public static synchronized DeclaredRank open() {
    if (declared == null) {
      Rank rank = PlainRank.join();
      ShareWriter shares =
          new ShareWriter(List.of(), _ -> decline(), () -> decline(), Runnable::run);
      CheckpointAgent agent =
          new CheckpointAgent(rank, shares, noSupervisor(), System::nanoTime, () -> {});
      declared = new DeclaredRank(rank, agent, null, () -> {});
    }
    return declared;
  }

  /** Only a request can reach this listener, since no checkpoint ever begins. */
  private static CheckpointListener noSupervisor() {
    Class<?>[] type = {CheckpointListener.class};
    return (CheckpointListener)
        Proxy.newProxyInstance(type[0].getClassLoader(), type, (_, _, _) -> decline());
  }

  @SuppressWarnings({"TypeParameterUnusedInFormals", "DoNotCallSuggester"})
  private static <T> T decline() {
    throw new CheckpointDeclinedException(
        "this JVM takes no checkpoints: start it with 'dogear run'");
  }
}
