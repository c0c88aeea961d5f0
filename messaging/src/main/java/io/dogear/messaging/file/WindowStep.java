package io.dogear.messaging.file;

import static java.util.Objects.requireNonNull;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.datatype.Primitive;
import io.dogear.datatype.TypeMap;
import io.dogear.messaging.MpiErrorException;
import io.dogear.messaging.engine.AwaitedPeer;
import io.dogear.messaging.engine.CompositeOperation;
import io.dogear.messaging.engine.Engine;
import io.dogear.messaging.reduce.BuiltinOperator;
import io.dogear.messaging.rma.Access;
import io.dogear.messaging.rma.Synchronization;
import io.dogear.messaging.rma.Verb;
import io.dogear.messaging.rma.Window;
import java.util.List;
import java.util.function.IntUnaryOperator;
import org.jspecify.annotations.Nullable;

/** One call on a {@link FileWindow}, as an operation that a stage can wait for. */
final class WindowStep extends CompositeOperation {
  /** The order is stored. */
  enum Kind {
    TAKE_TURN,
    LOCK_SHARED,
    LOCK_EXCLUSIVE,
    ADVANCE,
    UNLOCK,
    FREE
  }

  private @Nullable FileWindow owner;
  private Kind kind = Kind.TAKE_TURN;
  private long bytes;
  private long[] fetched = {0};

  /** Null until the step has begun. */
  private @Nullable Synchronization wait;

  static WindowStep start(Engine engine, FileWindow owner, Kind kind, long bytes) {
    WindowStep step = new WindowStep();
    step.owner = owner;
    step.kind = kind;
    step.bytes = bytes;
    engine.start(step);
    return step;
  }

  /** Where the shared pointer was before a complete step has moved it. */
  long formerPointer() {
    return fetched[0];
  }

  @Override
  protected boolean advance(Engine engine) {
    FileWindow window = requireNonNull(owner);
    boolean begins = wait == null;
    if (begins) {
      wait = begin(window);
    }
    if (wait == null || !wait.advance()) {
      return begins && wait != null;
    }
    if (kind == Kind.UNLOCK) {
      window.endTurn();
    }
    MpiErrorException failure = wait.failure();
    if (failure == null) {
      complete();
    } else {
      fail(failure);
    }
    return true;
  }

  private @Nullable Synchronization begin(FileWindow window) {
    Window rma = window.window();
    return switch (kind) {
      case TAKE_TURN, LOCK_SHARED, LOCK_EXCLUSIVE ->
          window.tryTakeTurn()
              ? rma.epochs().lock(0, kind == Kind.LOCK_EXCLUSIVE, kind == Kind.TAKE_TURN)
              : null;
      case ADVANCE -> fetchAndAdd(rma);
      case UNLOCK -> rma.epochs().unlock(0);
      case FREE -> rma.epochs().free();
    };
  }

  private Synchronization fetchAndAdd(Window rma) {
    TypeMap type = TypeMap.of(Primitive.LONG);
    Access access = new Access();
    access.origin().bindSource(new long[] {bytes}, 0, 1, type);
    access.result().bindTarget(fetched, 0, 1, type);
    var _ = rma.start(access, Verb.FETCH_AND_OP, BuiltinOperator.SUM, 0, 0, 1, type);
    return rma.epochs().flush(0, true);
  }

  @Override
  public List<AwaitedPeer> awaitedPeers(IntUnaryOperator worldRanks) {
    Synchronization begun = wait;
    return begun == null ? List.of() : begun.awaitedPeers();
  }

  @Override
  @SuppressWarnings("EnumOrdinal")
  public void saveRecord(RecordWriter out) {
    super.saveRecord(out);
    out.writeReference(owner, "shared pointer");
    out.writeInt(kind.ordinal());
    out.writeLong(bytes);
    out.writeReference(fetched, "former pointer");
    out.writeReference(wait, "wait");
  }

  @Override
  @SuppressWarnings("EnumOrdinal")
  public void loadRecord(RecordReader in) {
    super.loadRecord(in);
    owner = in.read(FileWindow.class);
    int code = in.readInt();
    if (code < 0 || code >= Kind.values().length) {
      throw in.malformed(code + " is not a step on a file's window");
    }
    kind = Kind.values()[code];
    bytes = in.readLong();
    fetched = in.read(long[].class);
    wait = in.readNullable(Synchronization.class);
  }
}
