package io.dogear.messaging.file;

import io.dogear.base.encoding.Decoder;
import io.dogear.base.encoding.Encoder;

/**
 * How one rank of a declared job stood in an open file at a checkpoint point. The job's set-up
 * opens the file again after a restart, and this puts the pointers back.
 *
 * @param name the file's name as the program gave it
 * @param onAllRanks whether all of the job's ranks had opened the file together
 * @param view the view's {@linkplain View#identity identity}
 * @param viewFromLoop whether the view was set after the first point
 * @param pointer this rank's pointer, as a position, or a negative number if it was not known
 * @param sharedPointer likewise, on the file's rank 0
 */
record FileCursor(
    String name,
    boolean onAllRanks,
    long view,
    boolean viewFromLoop,
    long pointer,
    long sharedPointer,
    boolean atomic) {
  static final long UNKNOWN_VIEW = 0;

  private static final int ON_ALL_RANKS = 1;
  private static final int VIEW_FROM_LOOP = 2;
  private static final int ATOMIC = 4;

  /** Whether the pointers may have counted in this view. */
  boolean mayBeIn(View other) {
    return view == UNKNOWN_VIEW || view == other.identity();
  }

  /** A pointer for a file that has been opened anew: 0 if it was 0, and otherwise lost. */
  long startOrLost(boolean shared) {
    return (shared ? sharedPointer : pointer) == 0 ? 0 : SharedFile.LOST;
  }

  /** What rank 0's cursor says about a rank of a job that now has another number of ranks. */
  FileCursor forOtherRanks() {
    return new FileCursor(
        name, onAllRanks, UNKNOWN_VIEW, viewFromLoop, SharedFile.LOST, sharedPointer, atomic);
  }

  void write(Encoder out) {
    int flags =
        (onAllRanks ? ON_ALL_RANKS : 0)
            | (viewFromLoop ? VIEW_FROM_LOOP : 0)
            | (atomic ? ATOMIC : 0);
    out.putString(name).putByte(flags).putLong(view).putLong(pointer).putLong(sharedPointer);
  }

  static FileCursor read(Decoder in) {
    String name = in.getString();
    int flags = in.getByte();
    return new FileCursor(
        name,
        (flags & ON_ALL_RANKS) != 0,
        in.getLong(),
        (flags & VIEW_FROM_LOOP) != 0,
        in.getLong(),
        in.getLong(),
        (flags & ATOMIC) != 0);
  }
}
