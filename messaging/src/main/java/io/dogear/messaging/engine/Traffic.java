package io.dogear.messaging.engine;

/** What a channel carries, in a form that does not depend on the transport or its frame size. */
@SuppressWarnings("ArrayRecordComponent") // Each array is made for its record and never changed.
public sealed interface Traffic {
  /**
   * The start of a message.
   *
   * @param ticket 0 if the rest follows at once as {@link Data} from the same sender; otherwise the
   *     body waits at the sender for its receive
   * @param bytes the first packed bytes, or all of them; with a ticket, only a sample, which the
   *     body repeats
   */
  record Head(Envelope envelope, long ticket, byte[] bytes) implements Traffic {}

  /** The start of the body of a message that has been matched. */
  record Body(int sender, long ticket) implements Traffic {}

  /** The next packed bytes of the message that this sender last began. */
  record Data(int sender, byte[] bytes) implements Traffic {}

  /** A handshake. The kinds are stored, so their numbers are fixed. */
  record Signal(int sender, int kind, long value) implements Traffic {
    /** The message with this ticket has been matched: send its body. */
    public static final int CLEAR = 1;

    /** Drop the message with this ticket unless it has been matched. */
    public static final int CANCEL = 2;

    /** The message with this ticket has been dropped. */
    public static final int CANCELLED = 3;

    /** This many bytes of eager messages have been received. */
    public static final int CREDIT = 4;

    /** The message that this sender last began ends here, unfinished. */
    public static final int BROKEN = 5;
  }

  /** A message in flight that is part of an engine's own state: listed, and not replayed. */
  record Moving(Envelope envelope) implements Traffic {}

  /** A frame of one-sided communication between two world ranks, with its payload. */
  record OneSided(int sender, int receiver, WindowFrame frame, byte[] bytes) implements Traffic {}

  /**
   * A one-sided access that its origin knows of: listed, and not replayed.
   *
   * @param access has the access's header, and perhaps a sample of its bytes. The header is marked
   *     as the last if the origin has no more to do, and only the program has yet to complete it
   */
  record MovingOneSided(OneSided access) implements Traffic {}
}
