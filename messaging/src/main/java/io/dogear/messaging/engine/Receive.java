package io.dogear.messaging.engine;

import io.dogear.base.jdk.Memory;
import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.datatype.TypeMap;
import io.dogear.datatype.buffer.BufferLoan;
import io.dogear.datatype.buffer.BufferRegion;
import io.dogear.messaging.ErrorClass;
import io.dogear.messaging.MessageContext;
import io.dogear.messaging.MpiErrorException;
import io.dogear.messaging.RegionRecords;
import java.util.List;
import java.util.Objects;
import java.util.function.IntUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The receiving end of a message. Its region and pattern stay as set, from one start to the next. A
 * message that does not fit is consumed whole, and none of its bytes are written.
 */
public final class Receive extends MessageTransfer {

  private final BufferRegion region = new BufferRegion();
  private int wantedSource;
  private int wantedTag;
  private @Nullable Unpacker unpacker;

  /** Where to put the message, for the caller to bind. */
  public BufferRegion region() {
    return region;
  }

  /** Sets what to match; {@link Engine#ANY_SOURCE} and {@link Engine#ANY_TAG} are wildcards. */
  public void from(MessageContext context, int sourceRank, int tag) {
    this.contextId = context.id();
    this.wantedSource = sourceRank;
    this.wantedTag = tag;
  }

  /** Hands the bytes to this unpacker or, given null, unpacks them plainly. */
  public void combineWith(@Nullable Unpacker unpacker) {
    this.unpacker = unpacker;
  }

  /** The sender's rank in the communicator: the wanted one until a message has matched. */
  public int source() {
    return source;
  }

  /** The message's tag, once complete. */
  public int tag() {
    return tag;
  }

  /** The message's {@link Envelope#callSignature}, once complete. */
  public int callSignature() {
    return callSignature;
  }

  /** The packed size of the message or its number of objects, once complete. */
  public long receivedBytes() {
    return statusBytes();
  }

  /** The type with which the message was sent, once complete. */
  public TypeMap senderType() {
    return type;
  }

  /** The count with which the message was sent, once complete. */
  public long senderCount() {
    return count;
  }

  @Override
  public List<AwaitedPeer> awaitedPeers(IntUnaryOperator worldRanks) {
    int sender = source;
    int world = sender == Engine.ANY_SOURCE ? sender : worldRanks.applyAsInt(sender);
    return isComplete() ? List.of() : List.of(new AwaitedPeer(context(), world, tag, false));
  }

  void prepare() {
    begin();
    source = wantedSource;
    tag = wantedTag;
    count = 0;
    totalBytes = 0;
    movedBytes = 0;
  }

  /** Takes on the envelope of the message that it has matched. */
  void match(MessageTransfer message) {
    copyEnvelope(message);
    TypeMap own = region.type();
    if (statusBytes() > region.packedBytes() || type.holdsObjects() != own.holdsObjects()) {

      checkFit(own);
    }
    if (type.holdsObjects() && failure() == null) {
      stage();
    }
  }

  private void stage() {
    try {
      staged = new byte[Math.toIntExact(totalBytes)];
    } catch (OutOfMemoryError e) {
      refuse(
          ErrorClass.OTHER,
          "does not fit the heap: its objects take %d bytes before they are decoded; give the rank more with -J-Xmx"
              .formatted(totalBytes));
    }
  }

  private void checkFit(TypeMap own) {
    if (type.holdsObjects() != own.holdsObjects() && statusBytes() > 0) {
      refuse(ErrorClass.TYPE, "can't be received as " + own + ": MPI.OBJECT matches only itself");
    } else if (statusBytes() > region.packedBytes()) {
      String unit = type.holdsObjects() ? " objects" : " bytes";
      refuse(
          ErrorClass.TRUNCATE,
          "is truncated: it has %d%s and the receive has room for %d; raise the receive's count"
              .formatted(statusBytes(), unit, region.packedBytes()));
    }
  }

  /** Fails the receive, for a reason that completes the sentence "the message ...". */
  public void refuse(ErrorClass errorClass, String why) {
    String what =
        "the message from rank %d with tag %d (%d x %s) ".formatted(source, tag, count, type);
    markFailed(new MpiErrorException(errorClass, what + why));
  }

  /** Takes the next bytes of the message. */
  void accept(@Nullable Object base, long address, long bytes) {
    if (bytes > 0 && failure() == null) {
      try {
        if (staged != null) {
          Objects.checkFromIndexSize(movedBytes, bytes, staged.length);
          Memory.copy(base, address, staged, Memory.BYTES + movedBytes, bytes);
        } else if (unpacker == null) {
          region.unpack(movedBytes, base, address, bytes);
        } else {
          unpacker.unpack(region, movedBytes, base, address, bytes);
        }
      } catch (RuntimeException | Error e) {
        // The failure belongs to this receive, and the channel must go on to its next frame.
        markFailed(MpiErrorException.describe("unpacking a message", e));
      }
    }
    movedBytes += bytes;
  }

  /** Lends the place of the message's next bytes, if they only have to be stored there. */
  @Nullable BufferLoan lend(int bytes) {
    return failure() == null && staged == null && unpacker == null
        ? region.lend(movedBytes, bytes)
        : null;
  }

  /** Ends the receive, as the rest of its message will never come. */
  void breakOff() {
    staged = null;
    refuse(ErrorClass.OTHER, "was cut short, because its sender's buffer became unusable");
    markComplete();
  }

  /** Turns the staged bytes into objects, which runs the program's code. */
  void decode() {
    byte[] encoded = Objects.requireNonNull(staged);
    staged = null;
    try {
      if (statusBytes() > 0) {
        region.decodeObjects(encoded);
      }
    } catch (RuntimeException | Error e) {
      // An Error too: it belongs to this receive, and not to whichever call is driving the engine.
      markFailed(MpiErrorException.describe("receiving objects", e));
    }
    markComplete();
  }

  @Override
  public void saveRecord(RecordWriter out) {
    super.saveRecord(out);
    RegionRecords.writeRegion(out, region, "receive buffer");
    out.writeInt(wantedSource);
    out.writeInt(wantedTag);
    out.writeReference(unpacker, "reduction");
  }

  @Override
  public void loadRecord(RecordReader in) {
    super.loadRecord(in);
    RegionRecords.readRegion(in, region);
    wantedSource = in.readInt();
    wantedTag = in.readInt();
    unpacker = in.readNullable(Unpacker.class);
  }
}
