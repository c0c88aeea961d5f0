package io.dogear.datatype.objects;

import com.esotericsoftware.kryo.io.Output;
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

  /**
   * Big-endian primitives that are not yet written. There are none whenever another object begins.
   */
  private final BoundedOutput block = new BoundedOutput(BoundedOutput.MAX_BYTES);

  private final DataOutputStream data = new DataOutputStream(block);
  private @Nullable Call call;

  private record Call(
      Output out, @Nullable ClassLevel level, Object object, WrittenFields fields) {}

  HookOutput(GraphKryo graph) throws IOException {
    this.graph = graph;
  }

  void writeExternal(Output out, Externalizable object) throws IOException {
    Call outer = call;
    call = new Call(out, null, object, new WrittenFields());
    object.writeExternal(this);
    end(outer);
  }

  void writeLevel(Output out, ClassLevel level, Object object) throws Throwable {
    Call outer = call;
    call = new Call(out, level, object, new WrittenFields());
    if (level.writeObject == null) {
      defaultWriteObject();
    } else {
      level.writeObject.invoke(object, (ObjectOutputStream) this);
    }
    end(outer);
  }

  private void end(@Nullable Call outer) throws IOException {
    graph.requireNoFailure();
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
    if (block.position() > 0) {
      out.writeByte(BLOCK);
      out.writeVarInt(block.position(), true);
      out.writeBytes(block.getBuffer(), 0, block.position());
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
    Output out = begin(OBJECT);
    graph.guard(() -> graph.writeClassAndObject(out, object));
  }

  @Override
  public void writeUnshared(@Nullable Object object) throws IOException {
    Output out = begin(OBJECT);
    graph.guard(() -> graph.writeUnshared(out, object));
  }

  @Override
  public void defaultWriteObject() throws IOException {
    ClassLevel level = level();
    Object object = call().object;
    Output out = beginFields();
    graph.guard(() -> level.write(graph, out, object));
  }

  @Override
  public PutField putFields() throws IOException {
    return call().fields;
  }

  @Override
  public void writeFields() throws IOException {
    ClassLevel level = level();
    WrittenFields fields = call().fields;
    Output out = beginFields();
    graph.guard(() -> level.writeValues(graph, out, fields.values));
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
    block.writeInt(Integer.reverseBytes(value));
  }

  @Override
  public void writeLong(long value) throws IOException {
    block.writeLong(Long.reverseBytes(value));
  }

  @Override
  public void writeFloat(float value) throws IOException {
    writeInt(Float.floatToIntBits(value));
  }

  @Override
  public void writeDouble(double value) throws IOException {
    writeLong(Double.doubleToLongBits(value));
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
