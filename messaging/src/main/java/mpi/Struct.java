package mpi;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Describes a record in a byte buffer, field by field, and gives its datatype.
 *
 * <p>A subclass keeps the offsets that the {@code add} methods return, and reads and writes through
 * its own {@link Data}. Fields follow one another with no padding unless {@link #setOffset} asks
 * for it. No field can be added once the type, the extent or any data has been asked for.
 */
public abstract class Struct {
  private static final ByteBuffer NOWHERE = ByteBuffer.allocate(0);

  private List<Field> fields = new ArrayList<>();
  private int end;
  private @Nullable Datatype type;

  private record Field(Datatype type, int offset, int length) {}

  /** For subclasses. */
  public Struct() {}

  /** Makes a view, which this class then points at a record. */
  protected abstract Data newData();

  /** The datatype of one record. */
  public final Datatype getType() {
    if (type == null) {
      type =
          Datatype.createStruct(
              fields.stream().mapToInt(Field::length).toArray(),
              fields.stream().mapToInt(Field::offset).toArray(),
              fields.stream().map(Field::type).toArray(Datatype[]::new));
    }
    return type;
  }

  /** The bytes from one record to the next. */
  public final int getExtent() {
    return extentOf(getType());
  }

  /** A view of the first record in a buffer. */
  @SuppressWarnings("TypeParameterUnusedInFormals")
  public final <T extends Data> T getData(ByteBuffer buffer) {
    return view(buffer, 0);
  }

  /** A view of the record at this index, which counts records, in a buffer. */
  @SuppressWarnings("TypeParameterUnusedInFormals")
  public final <T extends Data> T getData(ByteBuffer buffer, int index) {
    return view(buffer, index * getExtent());
  }

  /** A view of the first record in an array. */
  @SuppressWarnings("TypeParameterUnusedInFormals")
  public final <T extends Data> T getData(byte[] array) {
    return getData(array, 0);
  }

  /** A view of the record at this index, which counts records, in an array. */
  @SuppressWarnings("TypeParameterUnusedInFormals")
  public final <T extends Data> T getData(byte[] array, int index) {
    return getData(ByteBuffer.wrap(array).order(ByteOrder.nativeOrder()), index);
  }

  /** Skips ahead, so that the next field starts at this offset in bytes. */
  public final Struct setOffset(int offset) {
    checkOpen();
    if (offset < end) {
      throw new IllegalArgumentException(
          "Offset " + offset + " is inside the fields, which end at " + end);
    }
    end = offset;
    return this;
  }

  /** Adds a byte, and returns its offset in bytes. */
  public final int addByte() {
    return addByte(1);
  }

  /** Adds an array of this many bytes, and returns its offset in bytes. */
  public final int addByte(int length) {
    return addData(MPI.BYTE, length);
  }

  /** Adds a char, and returns its offset in bytes. */
  public final int addChar() {
    return addChar(1);
  }

  /** Adds an array of this many chars, and returns its offset in bytes. */
  public final int addChar(int length) {
    return addData(MPI.CHAR, length);
  }

  /** Adds a short, and returns its offset in bytes. */
  public final int addShort() {
    return addShort(1);
  }

  /** Adds an array of this many shorts, and returns its offset in bytes. */
  public final int addShort(int length) {
    return addData(MPI.SHORT, length);
  }

  /** Adds an int, and returns its offset in bytes. */
  public final int addInt() {
    return addInt(1);
  }

  /** Adds an array of this many ints, and returns its offset in bytes. */
  public final int addInt(int length) {
    return addData(MPI.INT, length);
  }

  /** Adds a long, and returns its offset in bytes. */
  public final int addLong() {
    return addLong(1);
  }

  /** Adds an array of this many longs, and returns its offset in bytes. */
  public final int addLong(int length) {
    return addData(MPI.LONG, length);
  }

  /** Adds a float, and returns its offset in bytes. */
  public final int addFloat() {
    return addFloat(1);
  }

  /** Adds an array of this many floats, and returns its offset in bytes. */
  public final int addFloat(int length) {
    return addData(MPI.FLOAT, length);
  }

  /** Adds a double, and returns its offset in bytes. */
  public final int addDouble() {
    return addDouble(1);
  }

  /** Adds an array of this many doubles, and returns its offset in bytes. */
  public final int addDouble(int length) {
    return addData(MPI.DOUBLE, length);
  }

  /** Adds a nested record, and returns its offset in bytes. */
  public final int addStruct(Struct struct) {
    return addStruct(struct, 1);
  }

  /** Adds an array of this many records, and returns its offset in bytes. */
  public final int addStruct(Struct struct, int length) {
    return addData(struct.getType(), length);
  }

  /** Adds one item of a datatype, and returns its offset in bytes. */
  public final int addData(Datatype type) {
    return addData(type, 1);
  }

  /** Adds an array of this many items of a datatype, and returns its offset in bytes. */
  public final int addData(Datatype type, int length) {
    checkOpen();
    int offset = end;
    fields.add(new Field(type, offset, length));
    end += length * extentOf(type);
    return offset;
  }

  private void checkOpen() {
    if (type != null) {
      throw new IllegalStateException("The struct is in use, so its fields cannot change.");
    }
  }

  private static int extentOf(Datatype type) {
    return Math.toIntExact(type.layout().extent());
  }

  @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
  private <T extends Data> T view(ByteBuffer buffer, int start) {
    Data data = newData();
    data.buffer = buffer;
    data.start = start;
    return (T) data;
  }

  final void saveRecord(RecordWriter out) {
    out.writeReference(type, "datatype");
    out.writeInt(end);
    out.writeInt(fields.size());
    for (Field field : fields) {
      out.writeReference(field.type, "field type");
      out.writeInt(field.offset);
      out.writeInt(field.length);
    }
  }

  final void loadRecord(RecordReader in) {
    type = in.readNullable(Datatype.class);
    end = in.readInt();
    fields = new ArrayList<>();
    for (int left = in.readCount(); left > 0; left--) {
      fields.add(new Field(in.read(Datatype.class), in.readInt(), in.readInt()));
    }
  }

  /**
   * A view of one record. Its methods take the offset of a field, and an index if it is an array.
   */
  @SuppressWarnings("ClassCanBeStatic") // Compiled subclasses pass their struct to the constructor.
  public abstract class Data {
    private ByteBuffer buffer = NOWHERE;
    private int start;

    /** For subclasses. */
    public Data() {}

    /** The buffer from this record on. */
    public final ByteBuffer getBuffer() {
      return from(0);
    }

    /** Reads the byte field at this offset in bytes. */
    protected final byte getByte(int field) {
      return getByte(field, 0);
    }

    /** Reads one byte of the array field at this offset in bytes. */
    protected final byte getByte(int field, int index) {
      return buffer.get(start + field + index);
    }

    /** Writes the byte field at this offset in bytes. */
    protected final void putByte(int field, byte value) {
      putByte(field, 0, value);
    }

    /** Writes one byte of the array field at this offset in bytes. */
    protected final void putByte(int field, int index, byte value) {
      buffer.put(start + field + index, value);
    }

    /** Reads the char field at this offset in bytes. */
    protected final char getChar(int field) {
      return getChar(field, 0);
    }

    /** Reads one char of the array field at this offset in bytes. */
    protected final char getChar(int field, int index) {
      return buffer.getChar(start + field + index * Character.BYTES);
    }

    /** Writes the char field at this offset in bytes. */
    protected final void putChar(int field, char value) {
      putChar(field, 0, value);
    }

    /** Writes one char of the array field at this offset in bytes. */
    protected final void putChar(int field, int index, char value) {
      buffer.putChar(start + field + index * Character.BYTES, value);
    }

    /** Reads the short field at this offset in bytes. */
    protected final short getShort(int field) {
      return getShort(field, 0);
    }

    /** Reads one short of the array field at this offset in bytes. */
    protected final short getShort(int field, int index) {
      return buffer.getShort(start + field + index * Short.BYTES);
    }

    /** Writes the short field at this offset in bytes. */
    protected final void putShort(int field, short value) {
      putShort(field, 0, value);
    }

    /** Writes one short of the array field at this offset in bytes. */
    protected final void putShort(int field, int index, short value) {
      buffer.putShort(start + field + index * Short.BYTES, value);
    }

    /** Reads the int field at this offset in bytes. */
    protected final int getInt(int field) {
      return getInt(field, 0);
    }

    /** Reads one int of the array field at this offset in bytes. */
    protected final int getInt(int field, int index) {
      return buffer.getInt(start + field + index * Integer.BYTES);
    }

    /** Writes the int field at this offset in bytes. */
    protected final void putInt(int field, int value) {
      putInt(field, 0, value);
    }

    /** Writes one int of the array field at this offset in bytes. */
    protected final void putInt(int field, int index, int value) {
      buffer.putInt(start + field + index * Integer.BYTES, value);
    }

    /** Reads the long field at this offset in bytes. */
    protected final long getLong(int field) {
      return getLong(field, 0);
    }

    /** Reads one long of the array field at this offset in bytes. */
    protected final long getLong(int field, int index) {
      return buffer.getLong(start + field + index * Long.BYTES);
    }

    /** Writes the long field at this offset in bytes. */
    protected final void putLong(int field, long value) {
      putLong(field, 0, value);
    }

    /** Writes one long of the array field at this offset in bytes. */
    protected final void putLong(int field, int index, long value) {
      buffer.putLong(start + field + index * Long.BYTES, value);
    }

    /** Reads the float field at this offset in bytes. */
    protected final float getFloat(int field) {
      return getFloat(field, 0);
    }

    /** Reads one float of the array field at this offset in bytes. */
    protected final float getFloat(int field, int index) {
      return buffer.getFloat(start + field + index * Float.BYTES);
    }

    /** Writes the float field at this offset in bytes. */
    protected final void putFloat(int field, float value) {
      putFloat(field, 0, value);
    }

    /** Writes one float of the array field at this offset in bytes. */
    protected final void putFloat(int field, int index, float value) {
      buffer.putFloat(start + field + index * Float.BYTES, value);
    }

    /** Reads the double field at this offset in bytes. */
    protected final double getDouble(int field) {
      return getDouble(field, 0);
    }

    /** Reads one double of the array field at this offset in bytes. */
    protected final double getDouble(int field, int index) {
      return buffer.getDouble(start + field + index * Double.BYTES);
    }

    /** Writes the double field at this offset in bytes. */
    protected final void putDouble(int field, double value) {
      putDouble(field, 0, value);
    }

    /** Writes one double of the array field at this offset in bytes. */
    protected final void putDouble(int field, int index, double value) {
      buffer.putDouble(start + field + index * Double.BYTES, value);
    }

    /** A view of the nested record at this offset in bytes. */
    @SuppressWarnings("TypeParameterUnusedInFormals")
    protected final <S extends Struct, D extends Data> D getData(S struct, int field) {
      return getData(struct, field, 0);
    }

    /** A view of one record of the array field at this offset in bytes. */
    @SuppressWarnings("TypeParameterUnusedInFormals")
    protected final <S extends Struct, D extends Data> D getData(S struct, int field, int index) {
      Struct nested = struct;
      return nested.view(buffer, start + field + index * nested.getExtent());
    }

    /** The buffer from the field at this offset in bytes on. */
    protected final ByteBuffer getBuffer(Datatype type, int field) {
      return from(field);
    }

    /** The buffer from one item of the array field at this offset in bytes on. */
    protected final ByteBuffer getBuffer(Datatype type, int field, int index) {
      return from(field + index * extentOf(type));
    }

    private ByteBuffer from(int offset) {
      return start + offset == 0 ? buffer : MPI.slice(buffer, start + offset);
    }

    void saveRecord(RecordWriter out) {
      out.writeReference(buffer, "buffer");
      out.writeInt(start);
    }

    void loadRecord(RecordReader in) {
      buffer = in.read(ByteBuffer.class);
      start = in.readInt();
    }
  }
}
