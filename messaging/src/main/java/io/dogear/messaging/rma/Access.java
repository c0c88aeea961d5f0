package io.dogear.messaging.rma;

import io.dogear.base.jdk.Memory;
import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.datatype.DatatypeException;
import io.dogear.datatype.Primitive;
import io.dogear.datatype.TypeMap;
import io.dogear.datatype.buffer.BufferRegion;
import io.dogear.messaging.ErrorClass;
import io.dogear.messaging.MpiErrorException;
import io.dogear.messaging.RegionRecords;
import io.dogear.messaging.engine.Traffic;
import io.dogear.messaging.engine.WindowChannel;
import io.dogear.messaging.engine.WindowFrame;
import io.dogear.messaging.reduce.BuiltinOperator;
import org.jspecify.annotations.Nullable;

/**
 * One put, get or atomic operation, as its origin sees it. The caller binds the buffers, and hands
 * the access to {@link Window#start}. The access goes out in pieces, and how far it has come is two
 * packed offsets: of the pieces that were sent, and of the bytes that were fetched.
 *
 * <p>A frame of another kind that has to wait for its turn is an access without bytes.
 */
public final class Access {
  private static final TypeMap BYTE = TypeMap.of(Primitive.BYTE);

  /** Open MPI copies at once on one host, so programs come to reuse small buffers too early. */
  private static final int MAX_COPIED_BYTES = 1 << 10;

  private static final int SAMPLE_BYTES = 64;

  private final BufferRegion origin = new BufferRegion();
  private final BufferRegion result = new BufferRegion();
  private @Nullable AccessRequest request;
  private @Nullable MpiErrorException failure;

  Verb verb = Verb.PUT;
  private int operator;
  private long displacement;
  private int count;
  private TypeMap type = BYTE;

  /** The number that the access has among all that its link has issued. */
  long serial;

  /** The packed bytes that the pieces cover together. */
  private long spanBytes;

  private long sentBytes;
  private long fetchedBytes;

  /** An access whose buffers are not bound yet. */
  public Access() {}

  /** A frame without bytes, which carries one number. */
  Access(Verb verb, long number) {
    this.verb = verb;
    this.displacement = number;
  }

  /** What is put or combined at the target, for the caller to bind as a source. */
  public BufferRegion origin() {
    return origin;
  }

  /** Where the fetched data goes, for the caller to bind as a target. */
  public BufferRegion result() {
    return result;
  }

  /** Binds the origin of a compare-and-swap to a copy of its two values. */
  public void swap(@Nullable Object value, @Nullable Object expected, TypeMap type) {
    if (type.predefinedId() < 0 || type.holdsObjects()) {
      throw new MpiErrorException(
          ErrorClass.TYPE, "compareAndSwap needs a primitive type such as MPI.LONG, not " + type);
    }
    int size = (int) type.size();
    byte[] both = new byte[2 * size];
    origin.bindSource(value, 0, 1, type);
    origin.pack(0, both, Memory.BYTES, size);
    origin.bindSource(expected, 0, 1, type);
    origin.pack(0, both, Memory.BYTES + size, size);
    origin.bindSource(both, 0, both.length, BYTE);
  }

  /** An operation that completes with this access. Ask before the access starts. */
  public AccessRequest request() {
    request = new AccessRequest();
    return request;
  }

  boolean hasRequest() {
    return request != null;
  }

  /** Sets what the access does where, and says whether it moves any byte. */
  boolean aim(Verb verb, BuiltinOperator operator, long displacement, int count, TypeMap type) {
    this.verb = verb;
    this.operator = operator.code();
    this.displacement = displacement;
    this.count = count;
    this.type = type;
    spanBytes = verb.fetches() ? count * type.size() : origin.packedBytes();
    return spanBytes > 0;
  }

  boolean isSent() {
    return sentBytes == spanBytes;
  }

  /** The length of the next piece, which is 0 for a frame without bytes. */
  int nextPiece(WindowChannel channel) {
    return (int) Math.min(channel.pieceBytes(), spanBytes - sentBytes);
  }

  /** Writes the next piece, and says whether there was room. */
  boolean write(WindowChannel channel, long window, int length) {
    long operands = failure == null ? origin.packedBytes() : 0;
    int payload =
        verb == Verb.COMPARE_AND_SWAP
            ? (int) operands
            : Math.clamp(operands - sentBytes, 0, length);
    if (channel.claim(type, payload) == 0) {
      return false;
    }
    try {
      if (payload > 0) {
        channel.fill(origin, sentBytes, payload);
      }
    } catch (DatatypeException e) {
      // The remaining pieces go without their bytes, since a later flush counts on their answers.
      fail(MpiErrorException.of(e));
      return write(channel, window, length);
    }
    channel.publish(
        verb.isAccess()
            ? header(window, sentBytes, length, sentBytes + length == spanBytes)
            : verb.header(window, displacement),
        payload);
    sentBytes += length;
    return true;
  }

  private WindowFrame header(long window, long offset, int length, boolean last) {
    return new WindowFrame(
        window, verb.code(), operator, displacement, count, type, offset, length, last);
  }

  /** Is told that the access will outlast the call that has started it. */
  void goesOn(long window, int peer) {
    long bytes = origin.packedBytes();
    if (!isSent() && bytes > 0 && bytes <= MAX_COPIED_BYTES && failure == null) {
      byte[] copy = new byte[(int) bytes];
      origin.pack(0, copy, Memory.BYTES, bytes);
      origin.bindSource(copy, 0, bytes, BYTE);
    }
    if (request != null) {
      request.awaits(window, peer);
    }
  }

  /** Takes the next fetched bytes, and says whether they were the last. */
  boolean accept(@Nullable Object base, long address, int bytes) {
    try {
      if (failure == null) {
        result.unpack(fetchedBytes, base, address, bytes);
      }
    } catch (DatatypeException e) {
      fail(MpiErrorException.of(e));
    }
    fetchedBytes += bytes;
    return fetchedBytes == spanBytes;
  }

  void fail(MpiErrorException cause) {
    failure = failure == null ? cause : failure;
  }

  /** Ends the access, and returns its failure unless a request reports that. */
  @Nullable MpiErrorException end() {
    if (request == null) {
      return failure;
    }
    // The program may use its buffer again, so a listing must not show what is in there.
    origin.clear();
    request.end(failure);
    return null;
  }

  Traffic.MovingOneSided asTraffic(long window, int rank, int peer, boolean ended) {
    byte[] sample = new byte[(int) Math.min(origin.packedBytes(), SAMPLE_BYTES)];
    try {
      origin.pack(0, sample, Memory.BYTES, sample.length);
    } catch (DatatypeException closedMeanwhile) {
      sample = new byte[0];
    }
    return new Traffic.MovingOneSided(
        new Traffic.OneSided(rank, peer, header(window, 0, 0, ended), sample));
  }

  void save(RecordWriter out) {
    out.writeInt(verb.code());
    out.writeInt(operator);
    out.writeLong(displacement);
    out.writeInt(count);
    out.writeReference(type, "datatype");
    out.writeLong(serial);
    out.writeLong(spanBytes);
    out.writeLong(sentBytes);
    out.writeLong(fetchedBytes);
    RegionRecords.writeRegion(out, isSent() ? new BufferRegion() : origin, "origin buffer");
    RegionRecords.writeRegion(out, result, "result buffer");
    out.writeReference(request, "request");
    MpiErrorException.save(out, failure);
  }

  static Access load(RecordReader in) {
    Access access = new Access();
    access.verb = Verb.read(in);
    access.operator = in.readInt();
    access.displacement = in.readLong();
    access.count = in.readInt();
    access.type = in.read(TypeMap.class);
    access.serial = in.readLong();
    access.spanBytes = in.readLong();
    access.sentBytes = in.readLong();
    access.fetchedBytes = in.readLong();
    RegionRecords.readRegion(in, access.origin);
    RegionRecords.readRegion(in, access.result);
    access.request = in.readNullable(AccessRequest.class);
    access.failure = MpiErrorException.load(in);
    if (access.fetchedBytes < 0
        || access.fetchedBytes > access.sentBytes
        || access.sentBytes > access.spanBytes) {
      throw in.malformed("a one-sided access has moved more bytes than it has");
    }
    return access;
  }
}
