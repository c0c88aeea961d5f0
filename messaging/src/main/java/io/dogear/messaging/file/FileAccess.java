package io.dogear.messaging.file;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.messaging.ErrorClass;
import io.dogear.messaging.MpiErrorException;
import io.dogear.messaging.comm.Communicator;
import io.dogear.messaging.engine.Engine;
import io.dogear.messaging.engine.Operation;
import org.jspecify.annotations.Nullable;

/** What independent and collective reads and writes have in common. */
public abstract class FileAccess extends FileOperation {
  private FileData data = new FileData();
  private boolean shared;
  private boolean locked;
  private long moved;

  FileAccess() {}

  FileAccess(SharedFile file, @Nullable Communicator comm, AccessArguments arguments) {
    super(file, comm);
    data = new FileData(file.viewAsSet(), arguments.writes());
    shared = arguments.positioning() == Positioning.SHARED;
  }

  /** Checks the arguments, binds the data, and moves this rank's pointer if that is used. */
  final void prepare(AccessArguments arguments) {
    SharedFile file = file();
    file.requireAllowed(arguments.writes());
    View view = file.view();
    arguments.buffer().accept(data.region());
    View.requirePrimitives(data.region().type());
    if (view.isEmpty() && data.bytes() > 0) {
      if (arguments.writes()) {
        throw new MpiErrorException(
            ErrorClass.ARG,
            "there are %d bytes to write, but this rank's file type is empty"
                .formatted(data.bytes()));
      }
      data.region().clear();
    }
    if (!shared) {
      file.requireRandomAccess();
      boolean explicit = arguments.positioning() == Positioning.EXPLICIT;
      data.place(explicit ? view.move(0, arguments.offset()) : file.pointer());
      if (!explicit) {
        file.setPointer(data.end());
      }
    }
  }

  final FileAccess start(Engine engine) {
    file().countAccess(1);
    engine.start(this);
    return this;
  }

  final FileData data() {
    return data;
  }

  final boolean usesSharedPointer() {
    return shared;
  }

  /** Takes this rank's turn at the file's window, and in atomic mode the lock on the file. */
  final Operation lock(Engine engine) {
    locked = true;
    return file().window().lock(engine, file().isAtomic(), data.writes());
  }

  final @Nullable Operation unlock(Engine engine) {
    if (!locked) {
      return null;
    }
    locked = false;
    return file().window().unlock(engine);
  }

  final Operation transferDirectly(Engine engine) {
    DirectTransfer transfer = new DirectTransfer(file(), data, data.footprint());
    engine.start(transfer);
    return transfer;
  }

  final void noteMoved(@Nullable Operation done) {
    if (done instanceof FileTransfer transfer) {
      moved = transfer.moved();
    }
  }

  /** Ends the access. The buffer is the program's again. */
  final @Nullable Operation finish() {
    data.region().clear();
    file().countAccess(-1);
    return end();
  }

  @Override
  public final long statusBytes() {
    return moved;
  }

  @Override
  public void saveRecord(RecordWriter out) {
    super.saveRecord(out);
    out.writeReference(data, "data");
    out.writeBoolean(shared);
    out.writeBoolean(locked);
    out.writeLong(moved);
  }

  @Override
  public void loadRecord(RecordReader in) {
    super.loadRecord(in);
    data = in.read(FileData.class);
    shared = in.readBoolean();
    locked = in.readBoolean();
    moved = in.readLong();
  }
}
