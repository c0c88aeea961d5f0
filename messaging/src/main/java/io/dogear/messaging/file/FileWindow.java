package io.dogear.messaging.file;

import static java.util.Objects.requireNonNull;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.base.record.Stateful;
import io.dogear.messaging.comm.Communicator;
import io.dogear.messaging.engine.Engine;
import io.dogear.messaging.engine.Operation;
import io.dogear.messaging.rma.Window;
import io.dogear.messaging.rma.WindowCreation;
import io.dogear.messaging.rma.WindowMemory;
import org.jspecify.annotations.Nullable;

/**
 * A file's one-sided window. The window's memory on rank 0 is the shared pointer, and its lock is
 * the lock of atomic mode. Both so travel in frames, which a cut orders, and both work while rank 0
 * computes. A lock on the file, or a pointer in a second file, would go round the cut.
 *
 * <p>A rank can hold the window's lock only once, so the rank's accesses take turns.
 */
final class FileWindow implements Stateful {
  private long[] pointer = {0};
  private @Nullable Window window;
  private boolean taken;

  /** With all ranks: starts making the window. */
  Operation create(Engine engine, Communicator comm) {
    WindowCreation creation =
        WindowCreation.start(engine, comm, WindowMemory.fixed(pointer, Long.BYTES, Long.BYTES));
    window = creation.window();
    return creation;
  }

  /** The shared pointer, as a position in the view. It means something only on rank 0. */
  long pointer() {
    return pointer[0];
  }

  /** For rank 0, inside a collective call: moves the shared pointer. */
  void setPointer(long position) {
    pointer[0] = position;
  }

  /** Waits for this rank's turn. In atomic mode, also waits for the lock, which readers share. */
  Operation lock(Engine engine, boolean atomic, boolean writes) {
    WindowStep.Kind lock = writes ? WindowStep.Kind.LOCK_EXCLUSIVE : WindowStep.Kind.LOCK_SHARED;
    return WindowStep.start(engine, this, atomic ? lock : WindowStep.Kind.TAKE_TURN, 0);
  }

  /** Between {@link #lock} and {@link #unlock}: moves the shared pointer on. */
  WindowStep advancePointer(Engine engine, long bytes) {
    return WindowStep.start(engine, this, WindowStep.Kind.ADVANCE, bytes);
  }

  Operation unlock(Engine engine) {
    return WindowStep.start(engine, this, WindowStep.Kind.UNLOCK, 0);
  }

  /** With all ranks: frees the window. */
  Operation free(Engine engine) {
    return WindowStep.start(engine, this, WindowStep.Kind.FREE, 0);
  }

  Window window() {
    return requireNonNull(window);
  }

  boolean tryTakeTurn() {
    boolean free = !taken;
    taken = true;
    return free;
  }

  void endTurn() {
    taken = false;
  }

  @Override
  public void saveRecord(RecordWriter out) {
    out.writeReference(pointer, "shared pointer");
    out.writeReference(window, "window");
    out.writeBoolean(taken);
  }

  @Override
  public void loadRecord(RecordReader in) {
    pointer = in.read(long[].class);
    window = in.readNullable(Window.class);
    taken = in.readBoolean();
  }
}
