package io.dogear.messaging.rma;

import io.dogear.base.record.RecordReader;
import io.dogear.datatype.Primitive;
import io.dogear.datatype.TypeMap;
import io.dogear.messaging.engine.WindowFrame;

/** What a window's frame asks for or answers. Checkpoints store the codes, so none may change. */
public enum Verb {
  PUT(1, "put"),
  GET(2, "get"),
  ACCUMULATE(3, "accumulate"),
  GET_ACCUMULATE(4, "getAccumulate"),
  FETCH_AND_OP(5, "fetchAndOp"),
  /** The payload is the new value, followed by the expected value. */
  COMPARE_AND_SWAP(6, "compareAndSwap"),

  /** Asks for {@link #FLUSHED}, with the same offset. */
  FLUSH(7, "flush"),
  LOCK_SHARED(8, "lock"),
  LOCK_EXCLUSIVE(9, "lock"),
  /** Asks for a shared lock, or for {@link #DENIED} in place of a wait. */
  TRY_SHARED(10, "lockAll"),
  /** Lets the sender's request for a shared lock pass the exclusive requests ahead of it. */
  INSIST(11, "lock"),
  UNLOCK(12, "unlock"),
  POST(13, "post"),
  COMPLETE(14, "complete"),
  /** One round of a fence's barrier. */
  FENCE(15, "fence"),
  /** One round of the barrier before a window is freed. */
  FREE(16, "free"),
  /** One round of a {@link Quiescence}, with its token as the offset. */
  QUIET(17, "quiesce"),

  /** The next bytes of the oldest unfinished fetch. */
  FETCHED(18, "get"),
  FLUSHED(19, "flush"),
  GRANTED(20, "lock"),
  DENIED(21, "lockAll"),
  /**
   * The target had no memory for the access with this header, whose verb is in the operator's
   * place. The length says for how many fetched bytes this answer stands.
   */
  REFUSED(22, "flush"),
  /** Gives {@link WriteCredit} back, with its bytes as the offset. */
  CREDIT(23, "put");

  private static final Verb[] BY_CODE = values();
  private static final TypeMap NO_TYPE = TypeMap.of(Primitive.BYTE);

  private final int code;
  private final String methodName;

  Verb(int code, String methodName) {
    this.code = code;
    this.methodName = methodName;
  }

  /** Whether some verb has this code. */
  public static boolean isKnown(int code) {
    return code >= 1 && code <= BY_CODE.length;
  }

  /** The verb with a {@linkplain #isKnown known} code. */
  public static Verb of(int code) {
    return BY_CODE[code - 1];
  }

  /**
   * Whether a frame is a piece of an access that fetches nothing. The origin forgets such an access
   * once its last piece has gone, so that piece stands for it in a list of all that is in flight.
   */
  public static boolean isWrite(WindowFrame frame) {
    return of(frame.verb()).isWrite();
  }

  boolean isWrite() {
    return this == PUT || this == ACCUMULATE;
  }

  static Verb read(RecordReader in) {
    int code = in.readInt();
    if (!isKnown(code)) {
      throw in.malformed("no verb of a window has the code " + code);
    }
    return of(code);
  }

  public int code() {
    return code;
  }

  /** The MPI method that sends or awaits such a frame. */
  public String methodName() {
    return methodName;
  }

  /** Whether the frame reads or writes the target's memory. */
  boolean isAccess() {
    return code <= COMPARE_AND_SWAP.code;
  }

  /** Whether the target answers with the bytes that its memory had. */
  public boolean fetches() {
    return this == GET || (code >= GET_ACCUMULATE.code && code <= COMPARE_AND_SWAP.code);
  }

  /** The header of a frame that names no memory, and has one number as its offset. */
  WindowFrame header(long window, long number) {
    return new WindowFrame(window, code, 0, 0, 0, NO_TYPE, number, 0, false);
  }
}
