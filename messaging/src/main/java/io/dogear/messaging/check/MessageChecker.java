package io.dogear.messaging.check;

import io.dogear.datatype.TypeMap;
import io.dogear.datatype.buffer.BufferRegion;
import io.dogear.messaging.ErrorClass;
import io.dogear.messaging.MessageContext;
import io.dogear.messaging.MpiErrorException;
import io.dogear.messaging.engine.Engine;
import io.dogear.messaging.engine.MatchInterceptor;
import io.dogear.messaging.engine.Receive;
import io.dogear.messaging.engine.UnexpectedMessage;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Fails each receive whose type signature differs from its message's, and keeps chosen messages in
 * flight so that a checkpoint has to log them.
 */
public final class MessageChecker implements MatchInterceptor {
  private record Rule(int sender, int tag) {}

  private record Flow(int sender, MessageContext context) {}

  private final Engine engine;
  private final Consumer<String> typeErrors;
  private final Set<Rule> rules = new HashSet<>();
  private final Set<Flow> blocked = new HashSet<>();
  private final List<UnexpectedMessage> withheld = new ArrayList<>();

  private MessageChecker(Engine engine, Consumer<String> typeErrors) {
    this.engine = engine;
    this.typeErrors = typeErrors;
  }

  /**
   * Becomes an engine's interceptor.
   *
   * @param typeErrors is told of each receive that fails for its type, even if the program catches
   *     the error
   */
  public static MessageChecker attachTo(Engine engine, Consumer<String> typeErrors) {
    MessageChecker checker = new MessageChecker(engine, typeErrors);
    engine.intercept(checker);
    return checker;
  }

  /**
   * Keeps the next message from this world rank with this tag in flight. The sender's later
   * messages on that communicator stay too, since they must not overtake it.
   */
  public void withhold(int sender, int tag) {
    rules.add(new Rule(sender, tag));
  }

  /** Lets the withheld messages be matched, and withholds no more. */
  public void releaseWithheld() {
    rules.clear();
    blocked.clear();
    withheld.forEach(engine::offer);
    withheld.clear();
  }

  @Override
  public boolean withholds(int sender, long contextId, int tag) {
    if (rules.isEmpty()) {
      return false;
    }
    MessageContext context = new MessageContext(contextId);
    Flow flow = new Flow(sender, context);
    if (!context.isCollective() && rules.contains(new Rule(sender, tag))) {
      blocked.add(flow);
    }
    return blocked.contains(flow);
  }

  @Override
  public List<UnexpectedMessage> withheld() {
    return withheld;
  }

  @Override
  public void onMatch(Receive receive) {
    BufferRegion target = receive.region();
    String difference =
        TypeMap.mismatch(
            receive.senderType(), receive.senderCount(), target.type(), target.count());
    if (difference != null && receive.failure() == null) {
      receive.refuse(ErrorClass.TYPE, "does not match its receive's type signature: " + difference);
    }
    MpiErrorException failure = receive.failure();
    if (failure != null && failure.errorClass() == ErrorClass.TYPE) {
      typeErrors.accept(String.valueOf(failure.getMessage()));
    }
  }
}
