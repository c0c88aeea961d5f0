package io.dogear.messaging.engine;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.datatype.Primitive;
import io.dogear.datatype.TypeMap;
import io.dogear.messaging.MessageContext;
import org.jspecify.annotations.Nullable;

/** One end of a message: its envelope, and how far its packed bytes have moved. */
abstract class MessageTransfer extends Operation {
  private static final TypeMap NO_TYPE = TypeMap.of(Primitive.BYTE);

  /** The world rank at the other end. */
  int peer;

  /** The id of a {@link MessageContext}, so that reading a frame allocates nothing. */
  long contextId;

  /** The sender's rank in the communicator. */
  int source;

  int tag;
  int callSignature;

  /** The sender's type and count. */
  TypeMap type = NO_TYPE;

  long count;
  long totalBytes;
  long movedBytes;

  /** The sender's name for a message whose body waits for its receive; 0 for an eager one. */
  long ticket;

  /** The packed bytes, when they are not moved straight from or to the program's buffer. */
  byte @Nullable [] staged;

  // The place in a MatchQueue, which is not saved.
  @Nullable MessageTransfer previous;
  @Nullable MessageTransfer next;
  long order;

  final void copyEnvelope(MessageTransfer from) {
    peer = from.peer;
    contextId = from.contextId;
    source = from.source;
    tag = from.tag;
    callSignature = from.callSignature;
    type = from.type;
    count = from.count;
    totalBytes = from.totalBytes;
    ticket = from.ticket;
  }

  /** Allocates, so it is not for the message path. */
  final MessageContext context() {
    return new MessageContext(contextId);
  }

  final Envelope envelope(int sender, int receiver) {
    return new Envelope(
        sender, receiver, context(), source, tag, callSignature, type, count, totalBytes);
  }

  /** The size as a status reports it, in which an object counts as one byte. */
  final long statusBytes() {
    return count * type.size();
  }

  @Override
  public void saveRecord(RecordWriter out) {
    super.saveRecord(out);
    out.writeInt(peer);
    out.writeLong(contextId);
    out.writeInt(source);
    out.writeInt(tag);
    out.writeInt(callSignature);
    out.writeReference(type, "datatype");
    out.writeLong(count);
    out.writeLong(totalBytes);
    out.writeLong(movedBytes);
    out.writeLong(ticket);
    out.writeReference(staged, "packed bytes");
  }

  @Override
  public void loadRecord(RecordReader in) {
    super.loadRecord(in);
    peer = in.readInt();
    contextId = in.readLong();
    source = in.readInt();
    tag = in.readInt();
    callSignature = in.readInt();
    type = in.read(TypeMap.class);
    count = in.readLong();
    totalBytes = in.readLong();
    movedBytes = in.readLong();
    ticket = in.readLong();
    staged = in.readNullable(byte[].class);
    if (movedBytes < 0 || movedBytes > totalBytes) {
      throw in.malformed(movedBytes + " bytes moved of a message of " + totalBytes);
    }
  }
}
