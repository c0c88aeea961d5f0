package io.dogear.messaging.engine;

import io.dogear.messaging.Contexts;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Messages that a test keeps in flight: they have arrived, but no receive or probe sees them. */
final class Withholding {
  private record Rule(int sender, int tag) {}

  private record Lane(int sender, long context) {}

  /** Oldest first. */
  final List<UnexpectedMessage> messages = new ArrayList<>();

  private final Set<Rule> rules = new HashSet<>();
  private final Set<Lane> blocked = new HashSet<>();

  void add(int sender, int tag) {
    rules.add(new Rule(sender, tag));
  }

  /** Whether to keep this message back. All that follow one must be, or they would overtake it. */
  boolean catches(MessageTransfer head) {
    Lane lane = new Lane(head.peer, head.context);
    if (!Contexts.isCollective(head.context) && rules.contains(new Rule(head.peer, head.tag))) {
      blocked.add(lane);
    }
    return blocked.contains(lane);
  }
}
