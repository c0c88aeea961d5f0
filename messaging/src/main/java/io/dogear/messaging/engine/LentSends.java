package io.dogear.messaging.engine;

import java.util.ArrayList;

/**
 * The sends whose frames have all been published, but whose buffers the transport still reads. They
 * are not saved here, since a checkpoint counts them as complete.
 */
final class LentSends {
  private final ArrayList<Send> sends = new ArrayList<>();

  /** Completes a send whose frames have all been published, now or once its buffer is back. */
  void finish(Send send) {
    if (send.isLent()) {
      sends.add(send);
    } else {
      send.finish();
    }
  }

  /** Completes the sends whose buffers are back, and returns how many. */
  int finishReturned() {
    int before = sends.size();
    for (int i = before - 1; i >= 0; i--) {
      if (!sends.get(i).isLent()) {
        sends.remove(i).finish();
      }
    }
    return before - sends.size();
  }

  boolean isEmpty() {
    return sends.isEmpty();
  }
}
