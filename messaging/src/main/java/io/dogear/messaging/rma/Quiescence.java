package io.dogear.messaging.rma;

/**
 * Brings a window to rest: each rank has all its frames confirmed, and then takes part in a
 * dissemination barrier. After that, no frame of the window is on its way to this rank or from it,
 * but for those of ranks that have passed the barrier.
 *
 * <p>Unlike a fence, this may be given up half-way, and is allowed inside any epoch. Its frames
 * carry a token that is higher for each new try, so those of an abandoned try do no harm.
 */
final class Quiescence {
  private final Window window;
  private final FlushWait flush;
  final long token;
  private int distance = 1;
  private long signal;

  /** How much the links should have issued. If they have issued more, a thread uses the window. */
  private long issued;

  Quiescence(Window window, long token) {
    this.window = window;
    this.token = token;
    this.flush = new FlushWait(window);
    for (WindowLink link : window.unsettledLinks()) {
      flush.add(link, 0, link.flush());
    }
    issued = countIssued();
  }

  private long countIssued() {
    return window.links().stream().mapToLong(WindowLink::issued).sum();
  }

  /** Whether the program has used the window since this began. */
  boolean isDisturbed() {
    return countIssued() != issued;
  }

  /** Does what can be done now, and says whether the window is at rest. */
  boolean advance() {
    if (!flush.step()) {
      return false;
    }
    for (; distance < window.size(); distance *= 2) {
      WindowLink to = window.link(window.neighbour(distance));
      if (signal == 0) {
        signal = to.signal(Verb.QUIET, token);
        issued++;
      }
      if (!to.hasSent(signal) || window.link(window.neighbour(-distance)).quietToken != token) {
        return false;
      }
      signal = 0;
    }
    return true;
  }
}
