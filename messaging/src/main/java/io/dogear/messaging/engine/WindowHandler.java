package io.dogear.messaging.engine;

import io.dogear.base.record.Stateful;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The owner of a rank's one-sided windows, which is saved with the engine. It runs on any thread
 * that moves frames, so it never calls the program's code.
 */
public interface WindowHandler extends Stateful {
  /** Takes a frame from a world rank. The payload's memory is valid only during the call. */
  void onFrame(int peer, WindowFrame frame, @Nullable Object base, long payload, int bytes);

  /** Lists this rank's unfinished accesses, each as a {@link Traffic.MovingOneSided}. */
  void listMoving(Consumer<Traffic> list);

  /** Goes on with the engine that has loaded this handler, once all records have been read. */
  void resume(Engine engine);
}
