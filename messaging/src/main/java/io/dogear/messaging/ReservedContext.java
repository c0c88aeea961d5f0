package io.dogear.messaging;

/**
 * The registry of fixed contexts. A feature that needs messages of its own adds a constant with the
 * next even id. Checkpoints store the ids, so none may change.
 */
public enum ReservedContext {
  /** {@code COMM_WORLD}. */
  WORLD(0),
  /** {@code COMM_SELF}. */
  SELF(2),
  /** The messages with which {@code connect} asks for an {@code accept}. */
  PORTS(4),
  /** What the ranks of a declared job say to each other. */
  DECLARED_STATE(6),
  /** The barrier in {@code Finalize}, which must match none of the program's collectives. */
  FINALIZE(8),
  /** The agreement on a new placement, after a restart on other hosts. */
  PLACEMENT(10);

  @SuppressWarnings("ImmutableEnumChecker") // It is a record of one number.
  private final MessageContext context;

  ReservedContext(long id) {
    context = new MessageContext(id);
  }

  public MessageContext context() {
    return context;
  }
}
