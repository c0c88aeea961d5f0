package io.dogear.messaging.file;

import static java.util.Objects.requireNonNull;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.messaging.MpiErrorException;
import io.dogear.messaging.engine.CompositeOperation;
import org.jspecify.annotations.Nullable;

/**
 * Moves the bytes of an access, in short steps between which a checkpoint can fall. A failure of
 * the disk or of the buffer is only noted, as the transfer's {@link #fault}, so that the rank still
 * does its part for the other ranks.
 */
abstract class FileTransfer extends CompositeOperation {
  private @Nullable SharedFile file;
  private @Nullable FileData data;
  private @Nullable MpiErrorException fault;
  private long moved;

  FileTransfer() {}

  FileTransfer(SharedFile file, FileData data) {
    this.file = file;
    this.data = data;
  }

  final SharedFile file() {
    return requireNonNull(file);
  }

  final FileData data() {
    return requireNonNull(data);
  }

  final @Nullable MpiErrorException fault() {
    return fault;
  }

  /** How many of this rank's bytes have been moved. A read ends early at the end of the file. */
  final long moved() {
    return moved;
  }

  final void addMoved(long bytes) {
    moved += bytes;
  }

  /** Does some work unless there has been a fault, and says whether the work was done. */
  final boolean attempt(FileErrors.Work work) {
    if (fault == null) {
      fault = FileErrors.attempt(file().name(), work);
    }
    return fault == null;
  }

  @Override
  public void saveRecord(RecordWriter out) {
    super.saveRecord(out);
    out.writeReference(file, "file");
    out.writeReference(data, "data");
    MpiErrorException.save(out, fault);
    out.writeLong(moved);
  }

  @Override
  public void loadRecord(RecordReader in) {
    super.loadRecord(in);
    file = in.read(SharedFile.class);
    data = in.read(FileData.class);
    fault = MpiErrorException.load(in);
    moved = in.readLong();
  }
}
