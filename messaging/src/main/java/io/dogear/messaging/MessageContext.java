package io.dogear.messaging;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What keeps messages apart: a receive matches only messages of its own context.
 *
 * <p>A communicator has one context for its point-to-point messages and one for its collectives.
 * The first has an even id, and the second the odd id that follows; only this class knows that. A
 * context is either a {@link ReservedContext}, or comes from a hash of how its communicator was
 * made.
 *
 * <p>A communicator makes its two contexts once, and the engine's frames and queues hold only the
 * id, so sending and receiving allocate none.
 *
 * @param id the number that frames carry and checkpoints store
 */
public record MessageContext(long id) {
  /** The point-to-point context of the communicator with this hash. */
  public static MessageContext fromHash(long hash) {
    return new MessageContext(hash & ~1L);
  }

  public MessageContext pointToPoint() {
    return fromHash(id);
  }

  public MessageContext collective() {
    return new MessageContext(id | 1);
  }

  public boolean isCollective() {
    return (id & 1) != 0;
  }

  /** What reports call the communicator. */
  public String communicatorName() {
    for (ReservedContext predefined : List.of(ReservedContext.WORLD, ReservedContext.SELF)) {
      if (predefined.context().equals(pointToPoint())) {
        return predefined.name();
      }
    }
    return "%016x".formatted(pointToPoint().id);
  }

  // A record's own equals and hashCode are linked at their first call, which slows a start-up.
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof MessageContext that && id == that.id;
  }

  @Override
  public int hashCode() {
    return Long.hashCode(id);
  }
}
