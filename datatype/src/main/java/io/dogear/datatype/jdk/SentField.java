package io.dogear.datatype.jdk;

import static io.dogear.base.jdk.JdkInternals.UNSAFE;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.KryoException;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import java.io.ObjectStreamField;
import java.lang.invoke.MethodType;
import java.lang.reflect.Field;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A field of an object, reached without opening its module. A primitive goes as its raw bytes. */
public final class SentField {
  /** The offset of a field that {@code serialPersistentFields} lists but the class lacks. */
  private static final long ABSENT = -1;

  public final String name;
  public final Class<?> type;
  final long offset;

  /** The bytes of a primitive, or 0 for a reference. */
  final int width;

  public SentField(Field field) {
    this(field.getName(), field.getType(), UNSAFE.objectFieldOffset(field));
  }

  public SentField(ObjectStreamField absent) {
    this(absent.getName(), absent.getType(), ABSENT);
  }

  /** A field that the class has lost since it was stored. */
  public static SentField lost(String name, String kind) {
    Class<?> type = Objects.requireNonNullElse(Class.forPrimitiveName(kind), Object.class);
    return new SentField(name, type, ABSENT);
  }

  /** What decides how it is encoded: the name of its primitive type, or "reference". */
  public String kind() {
    return width == 0 ? "reference" : type.getName();
  }

  private SentField(String name, Class<?> type, long offset) {
    this.name = name;
    this.type = type;
    this.offset = offset;
    width = type.isPrimitive() ? UNSAFE.arrayIndexScale(type.arrayType()) : 0;
  }

  public void write(Kryo kryo, Output out, Object object) {
    if (offset == ABSENT) {
      writeValue(kryo, out, null);
    } else if (width == 0) {
      kryo.writeClassAndObject(out, reference(object));
    } else {
      writeBits(out, object);
    }
  }

  public void read(Kryo kryo, Input in, Object object) {
    if (offset == ABSENT) {
      readValue(kryo, in);
    } else if (width == 0) {
      setReference(object, kryo.readClassAndObject(in));
    } else {
      readBits(in, object);
    }
  }

  /** Whether its type shows that its value refers to no other object. */
  public boolean isLeaf() {
    return type.isPrimitive()
        || type == String.class
        || MethodType.methodType(type).hasWrappers()
        || (type.isArray() && type.getComponentType().isPrimitive());
  }

  /** False for a field that its class only lists, or has lost. */
  public boolean exists() {
    return offset != ABSENT;
  }

  /** The value of a field that exists and is not primitive. */
  public @Nullable Object reference(Object object) {
    return UNSAFE.getReference(object, offset);
  }

  /** Sets such a field, if the value has the field's type. */
  public void setReference(Object object, @Nullable Object value) {
    if (value != null && !type.isInstance(value)) {
      throw new KryoException(
          "the field %s.%s cannot hold a %s"
              .formatted(object.getClass().getName(), name, value.getClass().getName()));
    }
    UNSAFE.putReference(object, offset, value);
  }

  /** Null stands for zero if the field is primitive. */
  public void writeValue(Kryo kryo, Output out, @Nullable Object value) {
    if (width == 0) {
      kryo.writeClassAndObject(out, value);
    } else if (type == double.class) {
      out.writeDouble(value == null ? 0 : (Double) value);
    } else if (type == int.class) {
      out.writeInt(value == null ? 0 : (Integer) value);
    } else if (type == long.class) {
      out.writeLong(value == null ? 0 : (Long) value);
    } else if (type == float.class) {
      out.writeFloat(value == null ? 0 : (Float) value);
    } else if (type == boolean.class) {
      out.writeBoolean(value != null && (Boolean) value);
    } else if (type == char.class) {
      out.writeChar(value == null ? 0 : (Character) value);
    } else if (type == short.class) {
      out.writeShort(value == null ? 0 : (Short) value);
    } else {
      out.writeByte(value == null ? 0 : (Byte) value);
    }
  }

  public @Nullable Object readValue(Kryo kryo, Input in) {
    if (width == 0) {
      return kryo.readClassAndObject(in);
    } else if (type == double.class) {
      return in.readDouble();
    } else if (type == int.class) {
      return in.readInt();
    } else if (type == long.class) {
      return in.readLong();
    } else if (type == float.class) {
      return in.readFloat();
    } else if (type == boolean.class) {
      return in.readBoolean();
    } else if (type == char.class) {
      return in.readChar();
    } else if (type == short.class) {
      return in.readShort();
    }
    return in.readByte();
  }

  public void copy(Object from, Object to) {
    switch (width) {
      case 0 -> UNSAFE.putReference(to, offset, UNSAFE.getReference(from, offset));
      case 1 -> UNSAFE.putByte(to, offset, UNSAFE.getByte(from, offset));
      case 2 -> UNSAFE.putShort(to, offset, UNSAFE.getShort(from, offset));
      case 4 -> UNSAFE.putInt(to, offset, UNSAFE.getInt(from, offset));
      default -> UNSAFE.putLong(to, offset, UNSAFE.getLong(from, offset));
    }
  }

  private void writeBits(Output out, Object object) {
    switch (width) {
      case 1 -> out.writeByte(UNSAFE.getByte(object, offset));
      case 2 -> out.writeShort(UNSAFE.getShort(object, offset));
      case 4 -> out.writeInt(UNSAFE.getInt(object, offset));
      default -> out.writeLong(UNSAFE.getLong(object, offset));
    }
  }

  private void readBits(Input in, Object object) {
    switch (width) {
      case 1 -> {
        if (type == boolean.class) {
          UNSAFE.putBoolean(object, offset, in.readBoolean());
        } else {
          UNSAFE.putByte(object, offset, in.readByte());
        }
      }
      case 2 -> UNSAFE.putShort(object, offset, in.readShort());
      case 4 -> UNSAFE.putInt(object, offset, in.readInt());
      default -> UNSAFE.putLong(object, offset, in.readLong());
    }
  }
}
