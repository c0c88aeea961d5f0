package io.dogear.datatype.objects;

import com.esotericsoftware.kryo.io.Output;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.Externalizable;
import java.io.IOException;
import java.io.NotActiveException;
import java.io.ObjectOutputStream;
import org.jspecify.annotations.Nullable;

/**
 * The stream that a class's {@code writeObject} or {@code writeExternal} is given. Its objects join
 * the one graph, and each thing written is tagged, so a reader can find the end or skip to it.
 */
final class HookOutput extends ObjectOutputStream {
  static final byte END = 0;
  static final byte OBJECT = 1;
  static final byte BLOCK = 2;
  static final byte FIELDS = 3;

  private final GraphKryo graph;

  /** Primitives not yet written as a block. There are none whenever another object begins. */
  private final ByteArrayOutputStream block = new Block();

  private final DataOutputStream data = new DataOutputStream(block);
  private @Nullable Call call;

  private record Call(
      Output out, @Nullable ClassLevel level, Object object, WrittenFields fields) {}

  /** Names the limit where the JDK's stream would report a lack of memory. */
  private static final class Block extends ByteArrayOutputStream {
    @Override
    public synchronized void write(int value) {
      requireRoom(1);
      super.write(value);
    }

    @Override
    public synchronized void write(byte[] bytes, int offset, int length) {
      requireRoom(length);
      super.write(bytes, offset, length);
    }

    private void requireRoom(int bytes) {
      if (bytes > BoundedOutput.MAX_BYTES - count) {
        throw BoundedOutput.tooLarge();
      }
    }
  }

  HookOutput(GraphKryo graph) throws IOException {
    this.graph = graph;
  }

  void writeExternal(Output out, Externalizable object) throws IOException {
    Call outer = call;
    call = new Call(out, null, object, new WrittenFields());
    object.writeExternal(this);
    begin(END);
    call = outer;
  }

  void writeLevel(Output out, ClassLevel level, Object object) throws Throwable {
    Call outer = call;
    call = new Call(out, level, object, new WrittenFields());
    if (level.writeObject == null) {
      defaultWriteObject();
    } else {
      level.writeObject.invoke(object, (ObjectOutputStream) this);
    }
    begin(END);
    call = outer;
  }

  private Call call() throws NotActiveException {
    if (call == null) {
      throw new NotActiveException("no object is being written");
    }
    return call;
  }

  private ClassLevel level() throws NotActiveException {
    ClassLevel level = call().level;
    if (level == null) {
      throw new NotActiveException("not in a call to writeObject");
    }
    return level;
  }

  private Output begin(byte tag) throws IOException {
    Output out = call().out;
    if (block.size() > 0) {
      out.writeByte(BLOCK);
      out.writeVarInt(block.size(), true);
      block.writeTo(out);
      block.reset();
    }
    out.writeByte(tag);
    return out;
  }

  /** With no fields nothing is written, so such a class need not pair its default calls. */
  private Output beginFields() throws IOException {
    return level().hasFields() ? begin(FIELDS) : call().out;
  }

  @Override
  protected void writeObjectOverride(@Nullable Object object) throws IOException {
    graph.writeClassAndObject(begin(OBJECT), object);
  }

  @Override
  public void writeUnshared(@Nullable Object object) throws IOException {
    writeObjectOverride(object);
  }

  @Override
  public void defaultWriteObject() throws IOException {
    level().write(graph, beginFields(), call().object);
  }

  @Override
  public PutField putFields() throws IOException {
    return call().fields;
  }

  @Override
  public void writeFields() throws IOException {
    level().writeValues(graph, beginFields(), call().fields.values);
  }

  @Override
  public void reset() throws IOException {
    throw new IOException("a stream cannot be reset while an object is being written");
  }

  @Override
  public void flush() {}

  @Override
  public void close() {}

  @Override
  public void write(int value) throws IOException {
    data.write(value);
  }

  @Override
  public void write(byte[] bytes) throws IOException {
    data.write(bytes);
  }

  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    data.write(bytes, offset, length);
  }

  @Override
  public void writeBoolean(boolean value) throws IOException {
    data.writeBoolean(value);
  }

  @Override
  public void writeByte(int value) throws IOException {
    data.writeByte(value);
  }

  @Override
  public void writeChar(int value) throws IOException {
    data.writeChar(value);
  }

  @Override
  public void writeShort(int value) throws IOException {
    data.writeShort(value);
  }

  @Override
  public void writeInt(int value) throws IOException {
    data.writeInt(value);
  }

  @Override
  public void writeLong(long value) throws IOException {
    data.writeLong(value);
  }

  @Override
  public void writeFloat(float value) throws IOException {
    data.writeFloat(value);
  }

  @Override
  public void writeDouble(double value) throws IOException {
    data.writeDouble(value);
  }

  @Override
  public void writeBytes(String text) throws IOException {
    data.writeBytes(text);
  }

  @Override
  public void writeChars(String text) throws IOException {
    data.writeChars(text);
  }

  @Override
  public void writeUTF(String text) throws IOException {
    data.writeUTF(text);
  }
}
