package io.dogear.ckpt.cut;

import io.dogear.messaging.engine.Traffic;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Checks, when a script has been played, that no message was lost, doubled or reordered. */
final class DeliveryLedger {
  private DeliveryLedger() {}

  static void require(boolean holds, String otherwise) {
    if (!holds) {
      throw new AssertionError(otherwise);
    }
  }

  static void audit(SimulatedProgram script, List<Player> players) {
    if (script.window != null) {
      WindowPlayer.audit(script.window, players.stream().map(player -> player.window).toList());
    }
    int[] deliveries = new int[script.events + 1];
    Map<List<Integer>, Integer> lastWild = new HashMap<>();
    for (int id = 1; id <= script.events; id++) {
      SimulatedProgram.Mail posted = script.mail.get(id);
      int got = posted == null ? Player.CANCELLED : players.get(posted.receiver()).received[id];
      if (got != Player.CANCELLED) {
        deliveries[got]++;
        SimulatedProgram.Mail mail = script.mail.get(got);
        require(mail.receiver() == posted.receiver(), "message " + got + " went astray");
        if (posted.matching() == SimulatedProgram.Matching.WILD) {
          Integer before = lastWild.put(List.of(mail.sender(), mail.receiver()), got);
          require(before == null || before < got, "message " + before + " overtook " + got);
        }
      }
    }
    for (Player player : players) {
      require(player.engine.isIdle(), "rank " + player.engine.rank() + " has work left");
      List<Traffic> left = new ArrayList<>();
      player.engine.listInFlight(left::add);
      for (Traffic traffic : left) {
        // Only a cancelled receive leaves its message behind, and that message's tag is its id.
        require(
            traffic instanceof Traffic.Head head
                && head.envelope()
                    .context()
                    .equals(SimulatedProgram.Matching.CANCELLABLE.context()),
            "nobody received " + traffic);
        deliveries[((Traffic.Head) traffic).envelope().tag()]++;
      }
    }
    for (SimulatedProgram.Mail mail : script.mail.values()) {
      int expected = players.get(mail.sender()).sent[mail.id()] == Player.CANCELLED ? 0 : 1;
      require(
          deliveries[mail.id()] == expected,
          "message " + mail.id() + " arrived " + deliveries[mail.id()] + " times");
    }
  }
}
