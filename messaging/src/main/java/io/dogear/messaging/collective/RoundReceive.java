package io.dogear.messaging.collective;

import static java.util.Objects.requireNonNull;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.datatype.Primitive;
import io.dogear.datatype.buffer.BufferRegion;
import io.dogear.messaging.ErrorClass;
import io.dogear.messaging.MpiErrorException;
import io.dogear.messaging.RegionRecords;
import io.dogear.messaging.engine.Receive;
import io.dogear.messaging.engine.Unpacker;
import io.dogear.messaging.reduce.ReduceBuffers;
import org.jspecify.annotations.Nullable;

/** One of a round's receives, which may combine its message with local data as it comes. */
final class RoundReceive implements Unpacker {

  private final BufferRegion own = new BufferRegion();
  private Receive receive = new Receive();
  private boolean ownFirst;
  private @Nullable ReduceBuffers reduceBuffers;

  Receive receive() {
    return receive;
  }

  /** The local operand, for the caller to bind. */
  BufferRegion own() {
    return own;
  }

  /** Has the next message reduced through these buffers or, given null, only unpacked. */
  @SuppressWarnings("ReferenceEquality")
  void combine(@Nullable ReduceBuffers with, boolean ownIsLeft) {
    ownFirst = ownIsLeft;
    if (reduceBuffers != with) {
      reduceBuffers = with;
      receive.combineWith(with == null ? null : this);
    }
  }

  /** Sets the reduce buffers again after a restart, since they are not saved. */
  void restore(@Nullable ReduceBuffers with) {
    reduceBuffers = own.count() > 0 ? with : null;
    receive.combineWith(reduceBuffers == null ? null : this);
  }

  @Override
  public void unpack(
      BufferRegion target, long packedOffset, @Nullable Object base, long address, long bytes) {
    requireNonNull(reduceBuffers)
        .combine(own, ownFirst, target, packedOffset, base, address, bytes);
  }

  /** Why the message that has arrived is not the one that was due, or null if it is. */
  @Nullable MpiErrorException fault(int signature) {
    long due = receive.region().packedBytes();
    MpiErrorException failure = receive.failure();
    if (receive.callSignature() != signature) {
      return CallSignature.disagreement(signature, receive.callSignature(), receive.source());
    } else if (receive.receivedBytes() == due
        || (receive.receivedBytes() < due && isText(signature))) {
      return failure;
    }
    return new MpiErrorException(
        failure == null ? ErrorClass.NOT_SAME : failure.errorClass(),
        "in %s, world rank %d sent %d %s where this rank expects %d; counts and types must agree"
            .formatted(
                CallSignature.name(signature),
                receive.source(),
                receive.receivedBytes(),
                receive.senderType().holdsObjects() ? "objects" : "bytes",
                due));
  }

  /** Programs broadcast text into a larger buffer, and Open MPI lets them. */
  private boolean isText(int signature) {
    Primitive element = receive.region().type().uniformPrimitive();
    return CallSignature.isOf(CollectiveKind.BROADCAST, signature)
        && (element == Primitive.BYTE || element == Primitive.CHAR);
  }

  void release() {
    CollectiveBuffers.unbind(receive.region());
    CollectiveBuffers.unbind(own);
  }

  @Override
  public void saveRecord(RecordWriter out) {
    out.writeReference(receive, "receive");
    RegionRecords.writeRegion(out, own, "operand");
    out.writeBoolean(ownFirst);
  }

  @Override
  public void loadRecord(RecordReader in) {
    receive = in.read(Receive.class);
    RegionRecords.readRegion(in, own);
    ownFirst = in.readBoolean();
  }
}
