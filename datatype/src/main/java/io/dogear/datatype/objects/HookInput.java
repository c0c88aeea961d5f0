package io.dogear.datatype.objects;

import static io.dogear.datatype.objects.HookOutput.BLOCK;
import static io.dogear.datatype.objects.HookOutput.END;
import static io.dogear.datatype.objects.HookOutput.FIELDS;
import static io.dogear.datatype.objects.HookOutput.OBJECT;

import com.esotericsoftware.kryo.io.Input;
import io.dogear.datatype.jdk.SerialMembers;
import java.io.DataInputStream;
import java.io.Externalizable;
import java.io.IOException;
import java.io.NotActiveException;
import java.io.ObjectInputStream;
import java.io.ObjectInputValidation;
import java.io.OptionalDataException;
import java.io.StreamCorruptedException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Reads what {@link HookOutput} wrote, for {@code readObject} and {@code readExternal}. */
final class HookInput extends ObjectInputStream {
  private final GraphKryo graph;

  /** Assembles primitives from this stream's own bytes. */
  private final DataInputStream data = new DataInputStream(this);

  private @Nullable Call call;

  /** The unread bytes of the current block. It is zero whenever another object begins. */
  private int blockLeft;

  private record Call(Input in, @Nullable ClassLevel level, Object object) {}

  HookInput(GraphKryo graph) throws IOException {
    this.graph = graph;
  }

  void readExternal(Input in, Externalizable object) throws IOException, ClassNotFoundException {
    Call outer = call;
    call = new Call(in, null, object);
    object.readExternal(this);
    skipToEnd(in);
    call = outer;
  }

  void readLevel(Input in, ClassLevel level, Object object) throws Throwable {
    Call outer = call;
    call = new Call(in, level, object);
    if (level.readObject == null) {
      defaultReadObject();
    } else {
      level.readObject.invoke(object, (ObjectInputStream) this);
    }
    skipToEnd(in);
    call = outer;
  }

  /** Unread objects are still decoded, since later ones may refer to them. */
  private void skipToEnd(Input in) throws IOException {
    graph.requireNoFailure();
    for (byte tag = peek(); tag != END; tag = peek()) {
      if (tag == BLOCK) {
        in.skip(available());
        blockLeft = 0;
      } else if (tag == FIELDS) {
        level().readValues(graph, expect(FIELDS));
      } else {
        graph.readClassAndObject(expect(OBJECT));
      }
    }
    in.skip(1);
  }

  private Call call() throws NotActiveException {
    if (call == null) {
      throw new NotActiveException("no object is being read");
    }
    return call;
  }

  private ClassLevel level() throws NotActiveException {
    ClassLevel level = call().level;
    if (level == null) {
      throw new NotActiveException("not in a call to readObject");
    }
    return level;
  }

  private byte peek() throws IOException {
    if (blockLeft > 0) {
      return BLOCK;
    }
    Input in = call().in;
    byte tag = in.readByte();
    in.setPosition(in.position() - 1);
    return tag;
  }

  private Input expect(byte tag) throws IOException {
    if (peek() != tag) {
      throw new StreamCorruptedException(
          call().object.getClass().getName()
              + " does not read the same data in readObject or readExternal as it writes");
    }
    call().in.skip(1);
    return call().in;
  }

  @Override
  protected @Nullable Object readObjectOverride() throws IOException {
    byte tag = peek();
    if (tag == END || tag == BLOCK) {
      throw notAnObject(tag == END);
    }
    Input in = expect(OBJECT);
    return graph.guarded(() -> graph.readClassAndObject(in));
  }

  private IOException notAnObject(boolean end) throws IOException {
    try {
      OptionalDataException e = SerialMembers.optionalData(end);
      e.length = available();
      return e;
    } catch (ReflectiveOperationException e) {
      return new IOException(e);
    }
  }

  @Override
  public @Nullable Object readUnshared() throws IOException {
    return readObjectOverride();
  }

  @Override
  public void defaultReadObject() throws IOException {
    ClassLevel level = level();
    Object object = call().object;
    Input in = beginFields();
    graph.guard(() -> level.read(graph, in, object));
  }

  private Input beginFields() throws IOException {
    return level().hasFields() ? expect(FIELDS) : call().in;
  }

  @Override
  public GetField readFields() throws IOException {
    ClassLevel level = level();
    Input in = beginFields();
    return new ReadFields(level.type, graph.guarded(() -> level.readValues(graph, in)));
  }

  @Override
  public void registerValidation(ObjectInputValidation check, int priority) {
    graph.validateLater(check, priority);
  }

  @Override
  public int available() throws IOException {
    if (blockLeft == 0 && peek() == BLOCK) {
      BoundedInput in = (BoundedInput) expect(BLOCK);
      blockLeft = in.requireRoom(in.readVarInt(true));
    }
    return blockLeft;
  }

  @Override
  public int read() throws IOException {
    if (available() == 0) {
      return -1;
    }
    blockLeft--;
    return call().in.readByteUnsigned();
  }

  @Override
  public int read(byte[] bytes, int offset, int length) throws IOException {
    Objects.checkFromIndexSize(offset, length, bytes.length);
    int some = Math.min(length, available());
    call().in.readBytes(bytes, offset, some);
    blockLeft -= some;
    return some == 0 && length > 0 ? -1 : some;
  }

  @Override
  public void close() {}

  @Override
  @Deprecated
  public String readLine() throws IOException {
    return data.readLine();
  }

  @Override
  public void readFully(byte[] bytes) throws IOException {
    data.readFully(bytes);
  }

  @Override
  public void readFully(byte[] bytes, int offset, int length) throws IOException {
    data.readFully(bytes, offset, length);
  }

  @Override
  public int skipBytes(int count) throws IOException {
    return data.skipBytes(count);
  }

  @Override
  public boolean readBoolean() throws IOException {
    return data.readBoolean();
  }

  @Override
  public byte readByte() throws IOException {
    return data.readByte();
  }

  @Override
  public char readChar() throws IOException {
    return data.readChar();
  }

  @Override
  public short readShort() throws IOException {
    return data.readShort();
  }

  @Override
  public int readInt() throws IOException {
    if (available() < Integer.BYTES) {
      return data.readInt();
    }
    blockLeft -= Integer.BYTES;
    return Integer.reverseBytes(call().in.readInt());
  }

  @Override
  public long readLong() throws IOException {
    if (available() < Long.BYTES) {
      return data.readLong();
    }
    blockLeft -= Long.BYTES;
    return Long.reverseBytes(call().in.readLong());
  }

  @Override
  public float readFloat() throws IOException {
    return Float.intBitsToFloat(readInt());
  }

  @Override
  public double readDouble() throws IOException {
    return Double.longBitsToDouble(readLong());
  }

  @Override
  public int readUnsignedByte() throws IOException {
    return data.readUnsignedByte();
  }

  @Override
  public int readUnsignedShort() throws IOException {
    return data.readUnsignedShort();
  }

  @Override
  public String readUTF() throws IOException {
    return data.readUTF();
  }
}
