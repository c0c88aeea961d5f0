package io.dogear.messaging;

/**
 * The contexts that keep messages apart: a receive matches only messages of its own context.
 *
 * <p>A communicator has an even context for its point-to-point messages, and its collectives use
 * the odd number that follows. The program's own communicators get 64-bit hashes as their contexts.
 * Every fixed context is reserved here. Checkpoints store these numbers, so none may change.
 */
public final class Contexts {
  /** {@code COMM_WORLD}. */
  public static final long WORLD = 0;

  /** {@code COMM_SELF}. */
  public static final long SELF = 2;

  /** The messages with which {@code connect} asks for an {@code accept}. */
  public static final long PORTS = 4;

  /** What the ranks of a declared job say to each other. */
  public static final long DECLARED_STATE = 6;

  /** The barrier in {@code Finalize}, which must match none of the program's collectives. */
  public static final long FINALIZE = 8;

  private Contexts() {}

  /** The context of the collectives of the communicator with this context. */
  public static long ofCollectives(long context) {
    return context | 1;
  }

  /** Whether a message with this context belongs to a collective. */
  public static boolean isCollective(long context) {
    return (context & 1) != 0;
  }

  /** The point-to-point context of the communicator that a message with this context is on. */
  public static long ofCommunicator(long context) {
    return context & ~1L;
  }
}
