package io.dogear.datatype.objects;

import com.esotericsoftware.kryo.KryoException;
import com.esotericsoftware.kryo.Serializer;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import io.dogear.datatype.jdk.JdkValues;
import java.util.IdentityHashMap;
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

  /** Stands for an object that {@code readResolve} or {@code writeReplace} has made null. */
  private static final Object BECAME_NULL = new Object();

  private final MessageClasses classes = new MessageClasses(this);
  private final ObjectNumbers written = new ObjectNumbers();

  /** The objects that have been read, by number. Null stands for one that is not made yet. */
  private final NumberedObjects read = new NumberedObjects();

  /** The first original of each object that {@code writeReplace} has returned for its own class. */
  private @Nullable IdentityHashMap<Object, Object> originals;

  MessageGraph(ClassLoader loader) {
    super(loader);
  }

  @Override
  @SuppressWarnings("IfChainToSwitch") // A switch on types is linked at run time, in every rank.
  public void writeClassAndObject(Output out, @Nullable Object object) {
    if (object == null) {
      out.writeByte(NULL);
    } else if (object instanceof Integer number) {
      ((BoundedOutput) out).writeTagged(INTEGER, number.intValue());
    } else if (object instanceof Double number) {
      ((BoundedOutput) out).writeTagged(DOUBLE, Double.doubleToRawLongBits(number));
    } else if (object instanceof Long number) {
      ((BoundedOutput) out).writeTagged(LONG, number.longValue());
    } else if (object instanceof String text) {
      writeString(out, text, text);
    } else {
      MessageClasses.Entry entry = classes.of(object.getClass());
      if (!entry.hasIdentity || !writeReference(out, written.add(object))) {
        classes.write(out, entry);
        entry.serializer.write(this, out, object);
      }
    }
  }

  /** The object's number goes to a placeholder, which nothing else refers to. */
  @Override
  void writeUnshared(Output out, @Nullable Object object) {
    if (object instanceof String text) {
      writeString(out, text, new Object());
      return;
    }
    MessageClasses.Entry entry = object == null ? null : classes.of(object.getClass());
    if (entry == null || !entry.hasIdentity) {
      writeClassAndObject(out, object);
    } else {
      written.add(new Object());
      classes.write(out, entry);
      entry.serializer.write(this, out, object);
    }
  }

  @Override
  @SuppressWarnings("ReferenceEquality") // An unshared object is written more than once.
  @Nullable Object earlierOriginal(Object original, Object replacement) {
    if (originals == null) {
      originals = new IdentityHashMap<>();
    }
    Object earlier = originals.putIfAbsent(replacement, original);
    return earlier == original ? null : earlier;
  }

  private static boolean writeReference(Output out, int number) {
    if (number == ObjectNumbers.NEW) {
      return false;
    }
    ((BoundedOutput) out).writeTagged(REFERENCE, number);
    return true;
  }

  /** Writes a string, or a reference if an earlier string has had the same identity. */
  private void writeString(Output out, String text, Object identity) {
    if (writeReference(out, written.add(identity))) {
      return;
    }
    byte[] latin1 = JdkValues.latin1(text);
    if (latin1 == null) {
      ((BoundedOutput) out).writeTagged(UTF16_STRING, text.length());
      out.writeChars(text.toCharArray(), 0, text.length());
    } else {
      ((BoundedOutput) out).writeTagged(LATIN1_STRING, latin1.length);
      out.writeBytes(latin1, 0, latin1.length);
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
      case LATIN1_STRING -> readLatin1(in);
      case UTF16_STRING -> numbered(new String(in.readChars(in.readInt())));
      default -> readObject(in, classes.read(in, tag));
    };
  }

  /** Java serialisation gives the one constant for every empty string, too. */
  @SuppressWarnings("deprecation") // This constructor is exactly a copy of Latin-1.
  private String readLatin1(Input in) {
    int length = in.readInt();
    int at = ((BoundedInput) in).take(length);
    return numbered(length == 0 ? "" : new String(in.getBuffer(), 0, at, length));
  }

  private String numbered(String text) {
    read.add(text);
    return text;
  }

  private @Nullable Object readObject(Input in, MessageClasses.Entry entry) {
    Serializer<Object> serializer = entry.serializer;
    if (!entry.hasIdentity) {
      return serializer.read(this, in, entry.type);
    }
    int number = read.add(null);
    Object object = serializer.read(this, in, entry.type);
    if (read.get(number) == null) {
      read.set(number, object == null ? BECAME_NULL : object);
    }
    return object;
  }

  @SuppressWarnings("ReferenceEquality") // The marker has only identity.
  private @Nullable Object earlierObject(int number) {
    Object object = read.get(number);
    if (object == null) {
      throw new KryoException(
          "a record, or an object that writeReplace replaces, is rebuilt from its parts, so they cannot refer back to it");
    }
    return object == BECAME_NULL ? null : object;
  }

  @Override
  int newestId() {
    return read.size() - 1;
  }

  @Override
  void identify(int id, @Nullable Object object) {
    Object known = orStandIn(id, object);
    read.set(id, known == null ? BECAME_NULL : known);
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
    originals = null;
    read.clear();
  }
}
