package io.dogear.messaging.engine;

import io.dogear.base.jdk.Memory;
import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.datatype.buffer.BufferLoan;
import io.dogear.datatype.buffer.BufferRegion;
import io.dogear.datatype.jdk.ByteCopy;
import io.dogear.messaging.ErrorClass;
import io.dogear.messaging.MessageContext;
import io.dogear.messaging.MpiErrorException;
import io.dogear.messaging.RegionRecords;
import java.util.List;
import java.util.Objects;
import java.util.function.IntUnaryOperator;
import org.jspecify.annotations.Nullable;

/** The sending end of a message. Its region is bound anew for each start. */
public final class Send extends MessageTransfer {

  // Stored values of "stage".
  static final int UNANNOUNCED = 0;
  static final int AWAITING_RECEIVE = 1;
  static final int CLEARED = 2;
  static final int STREAMING = 3;

  private final BufferRegion region = new BufferRegion();
  private boolean buffered;
  boolean synchronous;
  int stage;

  /** The number, in the channel, of the frame that announced this send. It is 0 after a restart. */
  long announcedInFrame;

  /** The newest piece of the buffer that the transport was lent. */
  private @Nullable BufferLoan loan;

  /** What to send, for the caller to bind. */
  public BufferRegion region() {
    return region;
  }

  /** Sets the envelope. */
  public void to(
      MessageContext context, int worldDestination, int sourceRank, int tag, SendMode mode) {
    this.contextId = context.id();
    this.peer = worldDestination;
    this.source = sourceRank;
    this.tag = tag;
    this.synchronous = mode == SendMode.SYNCHRONOUS;
    this.buffered = mode == SendMode.BUFFERED;
  }

  /** The receiver's world rank. */
  public int destination() {
    return peer;
  }

  /** Whether the send waits for its receiver to answer its envelope, or to take a loan. */
  public boolean awaitsReceive() {
    return (stage == AWAITING_RECEIVE || loan != null) && !isComplete();
  }

  public void callSignature(int callSignature) {
    this.callSignature = callSignature;
  }

  @Override
  public List<AwaitedPeer> awaitedPeers(IntUnaryOperator worldRanks) {
    return isComplete() ? List.of() : List.of(new AwaitedPeer(context(), peer, tag, true));
  }

  void prepare() {
    begin();
    type = region.type();
    count = region.count();
    totalBytes = region.packedBytes();
    movedBytes = 0;
    ticket = 0;
    stage = UNANNOUNCED;
    if (buffered || type.holdsObjects()) {
      byte[] copy = type.holdsObjects() ? region.encodeObjects() : packedCopy();
      staged = copy;
      totalBytes = copy.length;
    }
  }

  private byte[] packedCopy() {
    if (totalBytes > UnexpectedMessage.MAX_STAGED_BYTES) {
      throw new MpiErrorException(
          ErrorClass.BUFFER, "a buffered send must be under 2 GiB, not " + totalBytes + " bytes");
    }
    byte[] copy = new byte[(int) totalBytes];
    region.pack(0, copy, Memory.BYTES, totalBytes);
    return copy;
  }

  /** Whether the packed bytes lie side by side already. */
  boolean isContiguous() {
    return staged != null || region.isContiguous();
  }

  /** Packs the next bytes. */
  void pack(@Nullable Object base, long address, int bytes) {
    if (staged == null) {
      region.pack(movedBytes, base, address, bytes);
    } else {
      Objects.checkFromIndexSize(movedBytes, bytes, staged.length);
      ByteCopy.bytes(staged, Memory.BYTES + movedBytes, base, address, bytes);
    }
    movedBytes += bytes;
  }

  /** Whether the packed bytes can be lent to a transport. */
  boolean isLendable() {
    return staged == null && region.isLendable();
  }

  /** Lends the next bytes of a lendable send, or gives null if its arena has been closed. */
  @Nullable BufferLoan lend(int bytes) {
    BufferLoan next = region.lend(movedBytes, bytes);
    if (next != null) {
      loan = next;
      movedBytes += bytes;
    }
    return next;
  }

  /** Whether the transport still reads the buffer. */
  boolean isLent() {
    return loan != null && !loan.hasEnded();
  }

  /** Lent bytes are ahead of the cut's bookmark, so the receiver's share has them. */
  @Override
  boolean isSavedAsComplete() {
    return isComplete() || (loan != null && movedBytes == totalBytes);
  }

  void finish() {
    loan = null;
    staged = null;
    markComplete();
  }

  void withdraw() {
    staged = null;
    markCancelled();
  }

  @Override
  public void saveRecord(RecordWriter out) {
    super.saveRecord(out);
    // A buffer that has been read is the program's again, which may have closed or reshaped it.
    RegionRecords.writeRegion(
        out, isSavedAsComplete() || staged != null ? new BufferRegion() : region, "send buffer");
    out.writeBoolean(buffered);
    out.writeBoolean(synchronous);
    out.writeInt(stage);
  }

  @Override
  public void loadRecord(RecordReader in) {
    super.loadRecord(in);
    RegionRecords.readRegion(in, region);
    buffered = in.readBoolean();
    synchronous = in.readBoolean();
    stage = in.readInt();
  }
}
