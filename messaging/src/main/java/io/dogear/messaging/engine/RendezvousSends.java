package io.dogear.messaging.engine;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The sends that wait for their receives, by ticket, which is the sender's number for such a send.
 * A ticket is used again only once its answer has arrived, and signals overtake heads, so a late
 * cancel never meets a ticket's next holder.
 */
final class RendezvousSends {
  private final List<@Nullable Send> holders = new ArrayList<>();
  private final BitSet taken = new BitSet();

  long nextFree() {
    return taken.nextClearBit(1);
  }

  void add(Send send) {
    int ticket = Math.toIntExact(send.ticket);
    while (holders.size() <= ticket) {
      holders.add(null);
    }
    holders.set(ticket, send);
    taken.set(ticket);
  }

  Send take(long ticket) {
    taken.clear((int) ticket);
    return Objects.requireNonNull(holders.set((int) ticket, null), "an answer to no send");
  }

  boolean isEmpty() {
    return taken.isEmpty();
  }

  List<Send> toList() {
    List<Send> sends = new ArrayList<>();
    for (Send send : holders) {
      if (send != null) {
        sends.add(send);
      }
    }
    return sends;
  }
}
