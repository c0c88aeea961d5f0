package io.dogear.datatype.objects;

import com.esotericsoftware.kryo.KryoException;
import com.esotericsoftware.kryo.Serializer;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import io.dogear.datatype.jdk.JdkValues;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The Kryo of messages. Each value starts with one tag, which stands for both its class and whether
 * it has been written before. See docs/formats/objects.md.
 */
final class MessageGraph extends GraphKryo {
  private static final byte NULL = 0;
  private static final byte REFERENCE = 1;
  private static final byte INTEGER = 2;
  private static final byte LONG = 3;
  private static final byte DOUBLE = 4;
  private static final byte LATIN1_STRING = 5;
  private static final byte UTF16_STRING = 6;

  /** This and the following tags are those of {@link MessageClasses}. */
  static final byte FIRST_CLASS_TAG = 7;

  private static final int FIRST_OBJECTS = 32;
  private static final int KEPT_OBJECTS = 1 << 18;

  /** Stands for an object that {@code readResolve} or {@code writeReplace} has made null. */
  private static final Object BECAME_NULL = new Object();

  private final MessageClasses classes = new MessageClasses(this);
  private final ObjectNumbers written = new ObjectNumbers();

  /** The objects that have been read, by number. Null stands for one that is not made yet. */
  private @Nullable Object[] read = new Object[FIRST_OBJECTS];

  private int readCount;

  MessageGraph(ClassLoader loader) {
    super(loader);
  }

  @Override
  @SuppressWarnings("IfChainToSwitch") // A switch on types is linked at run time, in every rank.
  public void writeClassAndObject(Output out, @Nullable Object object) {
    if (object == null) {
      out.writeByte(NULL);
    } else if (object instanceof Integer number) {
      out.writeByte(INTEGER);
      out.writeInt(number);
    } else if (object instanceof Double number) {
      out.writeByte(DOUBLE);
      out.writeDouble(number);
    } else if (object instanceof Long number) {
      out.writeByte(LONG);
      out.writeLong(number);
    } else if (object instanceof String text) {
      writeString(out, text);
    } else {
      MessageClasses.Entry entry = classes.of(object.getClass());
      if (!entry.hasIdentity || !writeReference(out, written.add(object))) {
        classes.write(out, entry);
        entry.serializer().write(this, out, object);
      }
    }
  }

  private static boolean writeReference(Output out, int number) {
    if (number == ObjectNumbers.NEW) {
      return false;
    }
    out.writeByte(REFERENCE);
    out.writeInt(number);
    return true;
  }

  private void writeString(Output out, String text) {
    if (writeReference(out, written.add(text))) {
      return;
    }
    byte[] latin1 = JdkValues.latin1(text);
    out.writeByte(latin1 == null ? UTF16_STRING : LATIN1_STRING);
    out.writeInt(text.length());
    if (latin1 == null) {
      out.writeChars(text.toCharArray(), 0, text.length());
    } else {
      int at = ((BoundedOutput) out).claim(latin1.length);
      System.arraycopy(latin1, 0, out.getBuffer(), at, latin1.length);
    }
  }

  @Override
  public @Nullable Object readClassAndObject(Input in) {
    byte tag = in.readByte();
    return switch (tag) {
      case NULL -> null;
      case REFERENCE -> earlierObject(in.readInt());
      case INTEGER -> Integer.valueOf(in.readInt());
      case LONG -> Long.valueOf(in.readLong());
      case DOUBLE -> Double.valueOf(in.readDouble());
      case LATIN1_STRING -> numbered(readLatin1(in));
      case UTF16_STRING -> numbered(new String(in.readChars(in.readInt())));
      default -> readObject(in, classes.read(in, tag));
    };
  }

  @SuppressWarnings("deprecation") // This constructor is exactly a copy of Latin-1.
  private static String readLatin1(Input in) {
    int length = in.readInt();
    return new String(in.getBuffer(), 0, take(in, length), length);
  }

  /** Passes over some bytes of a message, and returns where they start in its buffer. */
  static int take(Input in, int bytes) {
    int at = in.position();
    in.setPosition(at + requireRoom(in, bytes));
    return at;
  }

  /** Checks a count of bytes or values against what is left of a message, and returns it. */
  static int requireRoom(Input in, int count) {
    if (count < 0 || count > in.limit() - in.position()) {
      throw new KryoException("the message ends too early");
    }
    return count;
  }

  private String numbered(String text) {
    int number = nextNumber();
    read[number] = text;
    return text;
  }

  private int nextNumber() {
    if (readCount == read.length) {
      read = Arrays.copyOf(read, 2 * readCount);
    }
    return readCount++;
  }

  private @Nullable Object readObject(Input in, MessageClasses.Entry entry) {
    Serializer<Object> serializer = entry.serializer();
    if (!entry.hasIdentity) {
      return serializer.read(this, in, entry.type);
    }
    int number = nextNumber();
    Object object = serializer.read(this, in, entry.type);
    if (read[number] == null) {
      read[number] = object == null ? BECAME_NULL : object;
    }
    return object;
  }

  @SuppressWarnings("ReferenceEquality") // The marker has only identity.
  private @Nullable Object earlierObject(int number) {
    Object object = read[Objects.checkIndex(number, readCount)];
    if (object == null) {
      throw new KryoException(
          "a record, or an object that writeReplace replaces, is rebuilt from its parts, so they cannot refer back to it");
    }
    return object == BECAME_NULL ? null : object;
  }

  @Override
  int newestId() {
    return readCount - 1;
  }

  @Override
  void identify(int id, @Nullable Object object) {
    Object known = orStandIn(id, object);
    read[id] = known == null ? BECAME_NULL : known;
  }

  /** Lets the parts of the object whose reading has just begun refer to that object. */
  <T> T made(T object) {
    identify(newestId(), object);
    return object;
  }

  /** This graph hears of its objects through {@link #identify}. */
  @Override
  public void reference(Object object) {}

  @Override
  public void reset() {
    forgetGraph();
    classes.startMessage();
    written.clear();
    if (read.length > KEPT_OBJECTS) {
      read = new Object[FIRST_OBJECTS];
    } else {
      Arrays.fill(read, 0, readCount, null);
    }
    readCount = 0;
  }
}
