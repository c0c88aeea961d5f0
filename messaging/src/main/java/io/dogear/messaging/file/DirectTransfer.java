package io.dogear.messaging.file;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.messaging.engine.Engine;
import java.io.IOException;

/**
 * A rank reads or writes its own pieces of the file.
 *
 * <p>If the gaps between the pieces are small, a read takes the gaps too and picks the pieces out,
 * which is called data sieving. A write never does the like, because the gaps are other ranks'
 * bytes.
 */
final class DirectTransfer extends FileTransfer {
  /** Bounds the time of a step, and so the wait for a checkpoint, if the pieces are tiny. */
  private static final int PIECES_PER_STEP = 1 << 15;

  private boolean sieves;
  private int stepBytes;
  private boolean atEndOfFile;

  DirectTransfer() {}

  DirectTransfer(SharedFile file, FileData data, Footprint footprint) {
    super(file, data);
    long most = file.hints().stripeBytes();
    long span = footprint.end() - footprint.first();
    sieves = !data.writes() && footprint.hasSmallGaps();
    long wanted = sieves ? span : Math.min(most, footprint.bytesPerPiece()) * PIECES_PER_STEP;
    stepBytes = (int) Math.min(most, wanted);
  }

  @Override
  protected boolean advance(Engine engine) {
    if (isOver() || !attempt(this::step) || isOver()) {
      complete();
    }
    return true;
  }

  private boolean isOver() {
    return atEndOfFile || moved() == data().bytes();
  }

  private void step() throws IOException {
    long position = data().start() + moved();
    if (sieves) {
      sieve(position);
      return;
    }
    int bytes = (int) Math.min(stepBytes, data().end() - position);
    Extents extents = new Extents();
    data().view().walk(extents, 0, position, position + bytes);
    try (IoBuffer buffer = IoBuffer.take(bytes)) {
      if (data().writes()) {
        data().pack(position, null, buffer.address(), bytes);
        file().write(buffer.slice(0, bytes), extents);
        addMoved(bytes);
      } else {
        int found = read(extents, buffer);
        data().unpack(position, null, buffer.address(), found);
        addMoved(found);
      }
    }
  }

  private int read(Extents extents, IoBuffer buffer) throws IOException {
    int total = 0;
    for (int i = 0; i < extents.count() && !atEndOfFile; i++) {
      int found = file().read(buffer.slice(total, extents.length(i)), extents.offset(i));
      atEndOfFile = found < extents.length(i);
      total += found;
    }
    return total;
  }

  private void sieve(long position) throws IOException {
    View view = data().view();
    long offset = view.offsetOf(position);
    long last = view.positionAt(offset + stepBytes, position, data().end()) - 1;
    int span = (int) (view.offsetOf(last) + 1 - offset);
    try (IoBuffer buffer = IoBuffer.take(2 * span)) {
      int found = file().read(buffer.slice(0, span), offset);
      atEndOfFile = found < span;
      long end = atEndOfFile ? view.positionAt(offset + found, position, last) : last + 1;
      data().pick(position, end, buffer.address() - offset, buffer.address() + span);
      addMoved(end - position);
    }
  }

  @Override
  public void saveRecord(RecordWriter out) {
    super.saveRecord(out);
    out.writeBoolean(sieves);
    out.writeInt(stepBytes);
  }

  @Override
  public void loadRecord(RecordReader in) {
    super.loadRecord(in);
    sieves = in.readBoolean();
    stepBytes = in.readInt();
  }
}
