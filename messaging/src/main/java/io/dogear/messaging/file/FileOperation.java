package io.dogear.messaging.file;

import static java.util.Objects.requireNonNull;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.messaging.MpiErrorException;
import io.dogear.messaging.comm.Communicator;
import io.dogear.messaging.engine.AwaitedPeer;
import io.dogear.messaging.engine.CompositeOperation;
import io.dogear.messaging.engine.Engine;
import io.dogear.messaging.engine.Operation;
import java.util.List;
import java.util.function.IntUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * One call on a file, as numbered stages. A stage does local work, and may start one operation for
 * the next stage to wait for. The numbers are stored.
 *
 * <p>A failure of local work is only noted, as this rank's <em>fault</em>, and the rank goes on
 * taking part. The next {@link FileAgreement} then fails on all ranks, which all skip to {@link
 * #WIND_UP}.
 */
public abstract class FileOperation extends CompositeOperation {
  /** The stage at which an operation begins to give up what it holds. */
  static final int WIND_UP = 100;

  static final long[] NOTHING = {};

  private @Nullable SharedFile file;

  /** A context of this call's own, so that collective calls can overlap. Null if independent. */
  private @Nullable Communicator comm;

  private int stage;
  private @Nullable Operation awaited;
  private @Nullable MpiErrorException fault;

  FileOperation() {}

  FileOperation(SharedFile file, @Nullable Communicator comm) {
    this.file = file;
    this.comm = comm;
  }

  /**
   * Runs a stage.
   *
   * @param done what the stage before has waited for, if anything
   * @return what to wait for, if anything
   */
  abstract @Nullable Operation run(Engine engine, int stage, @Nullable Operation done);

  /** Whether the first stage may run. */
  boolean mayBegin() {
    return true;
  }

  /** Whether the call that started this operation may return before the operation is complete. */
  public boolean isUnderWay() {
    return true;
  }

  @Override
  protected final boolean advance(Engine engine) {
    boolean advanced = false;
    while (!isComplete() && (awaited == null ? stage > 0 || mayBegin() : awaited.isComplete())) {
      Operation done = awaited;
      awaited = null;
      if (done != null && done.failure() != null) {
        fault = done.failure();
        stage = Math.max(stage, WIND_UP);
      } else if (done instanceof FileTransfer transfer && fault == null) {
        fault = transfer.fault();
      }
      try {
        awaited = run(engine, stage++, done);
      } catch (OutOfMemoryError e) {
        // Were the program to catch this, the call would go on without the stage.
        fault = MpiErrorException.describe("a call on " + file().name(), e);
        stage = Math.max(stage, WIND_UP);
      }
      advanced = true;
    }
    return advanced;
  }

  final SharedFile file() {
    return requireNonNull(file);
  }

  final Communicator comm() {
    return requireNonNull(comm);
  }

  /** Whether this is rank 0, which does what only one rank may do. */
  final boolean leads() {
    return comm().rank() == 0;
  }

  /** The number of the next stage. */
  final int stage() {
    return stage;
  }

  final void skipTo(int next) {
    stage = next;
  }

  final boolean hasFault() {
    return fault != null;
  }

  /** Does local work, unless there has been a fault. */
  final void attempt(FileErrors.Work work) {
    if (fault == null) {
      fault = FileErrors.attempt(file().name(), work);
    }
  }

  final FileAgreement agree(Engine engine, FileCollective call, long[] arguments, long... numbers) {
    return FileAgreement.start(engine, comm(), call, fault, arguments, numbers);
  }

  static FileAgreement agreed(@Nullable Operation done) {
    return (FileAgreement) requireNonNull(done);
  }

  /** Ends the operation, with its fault if it has had one. */
  final @Nullable Operation end() {
    if (fault == null) {
      complete();
    } else {
      fail(fault);
    }
    return null;
  }

  @Override
  public final List<AwaitedPeer> awaitedPeers(IntUnaryOperator worldRanks) {
    Operation current = awaited;
    return current == null ? List.of() : current.awaitedPeers(worldRanks);
  }

  @Override
  public void saveRecord(RecordWriter out) {
    super.saveRecord(out);
    out.writeReference(file, "file");
    out.writeReference(comm, "communicator");
    out.writeInt(stage);
    out.writeReference(awaited, "step");
    MpiErrorException.save(out, fault);
  }

  @Override
  public void loadRecord(RecordReader in) {
    super.loadRecord(in);
    file = in.read(SharedFile.class);
    comm = in.readNullable(Communicator.class);
    stage = in.readInt();
    awaited = in.readNullable(Operation.class);
    fault = MpiErrorException.load(in);
  }
}
