package io.dogear.datatype.objects;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.KryoException;
import com.esotericsoftware.kryo.Serializer;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import java.lang.reflect.Proxy;
import java.util.*;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Numbers the classes of a message, and keeps each class's serialiser for later messages. */
final class MessageClasses {
  private static final byte NAMED = MessageGraph.FIRST_CLASS_TAG;
  private static final byte NUMBERED = NAMED + 1;

  /** The tags from this one on stand for the first classes of a message. */
  private static final byte FIRST_SHORT = NUMBERED + 1;

  private static final Set<Class<?>> BOXES =
      Set.of(
          Boolean.class,
          Byte.class,
          Character.class,
          Short.class,
          Integer.class,
          Long.class,
          Float.class,
          Double.class);

  /** A class of objects, with its number in the message that last had it. */
  final class Entry {
    final Class<?> type;

    /** Whether references to one object must stay references to one object. */
    final boolean hasIdentity;

    final Serializer<Object> serializer;
    private final byte[] name;

    /** Tells two versions of a class apart, if one would misread the other's objects. */
    private final int layoutHash;

    private long message = -1;
    private int number;

    private Entry(Class<?> type) {
      this.type = type;
      hasIdentity = !BOXES.contains(type) && !type.isEnum() && type != Class.class;
      name = nameOf(type).getBytes(UTF_8);
      serializer = serializerOf(type);
      layoutHash = layoutOf(type).hashCode();
    }
  }

  private final MessageGraph graph;
  private final IdentityHashMap<Class<?>, Entry> entries = new IdentityHashMap<>();
  private final Map<String, Class<?>> byName = new HashMap<>();

  /** The classes of the message being read, and behind them those of earlier messages. */
  private final List<Entry> numbered = new ArrayList<>();

  private @Nullable Class<?> latestType;
  private @Nullable Entry latest;
  private long message;
  private int count;

  MessageClasses(MessageGraph graph) {
    this.graph = graph;
  }

  void startMessage() {
    message++;
    count = 0;
  }

  /** How the objects of a class are sent. */
  Entry of(Class<?> type) {
    Entry entry = type == latestType ? latest : null;
    if (entry == null) {
      entry = entries.get(type);
      if (entry == null) {
        entry = entryOf(type);
        entries.put(type, entry);
      }
      latestType = type;
      latest = entry;
    }
    return entry;
  }

  /** A lambda or a proxy has a class that the receiver lacks, and is rebuilt from its parts. */
  private static Class<?> sentAs(Class<?> type) {
    if (type.isHidden() || Proxy.isProxyClass(type)) {
      return Object.class;
    }
    Class<?> above = type.getSuperclass();
    return above != null && above.isEnum() ? above : type;
  }

  private Entry entryOf(Class<?> type) {
    return entries.computeIfAbsent(sentAs(type), Entry::new);
  }

  /** The JVM numbers its own classes as it makes them, so the receiver could find another one. */
  private static String nameOf(Class<?> type) {
    Class<?> element = type;
    while (element.isArray()) {
      element = element.getComponentType();
    }
    if (sentAs(element) == Object.class && element != Object.class) {
      throw new KryoException(type.getTypeName() + " is a class that only this JVM knows by name");
    }
    return type.getName();
  }

  private static String layoutOf(Class<?> type) {
    if (type.isEnum()) {
      return Arrays.stream(type.getEnumConstants())
          .map(constant -> ((Enum<?>) constant).name())
          .collect(Collectors.joining(" "));
    }
    return type.isArray() || type.getClassLoader() == null ? "" : SerialForm.of(type).layout();
  }

  @SuppressWarnings("unchecked") // Each serialiser is only given objects of its class.
  private Serializer<Object> serializerOf(Class<?> type) {
    Serializer<?> found;
    if (type == Class.class) {
      found = new ClassSerializer();
    } else if (BOXES.contains(type)) {
      found = graph.getSerializer(type);
    } else if (type.isEnum() || (type.isArray() && type.getComponentType().isPrimitive())) {
      found = graph.getDefaultSerializer(type);
    } else {
      found = ContainerSerializers.of(type);
    }
    if (found == null && type != Object.class && SerialForm.of(type).isPlain()) {
      found = new PlainSerializer(type);
    }
    return found == null ? SerialRules.INSTANCE : (Serializer<Object>) found;
  }

  void write(Output out, Entry entry) {
    if (entry.message != message) {
      entry.message = message;
      entry.number = count++;
      out.writeByte(NAMED);
      out.writeInt(entry.name.length);
      out.writeBytes(entry.name);
      out.writeInt(entry.layoutHash);
    } else if (entry.number <= Byte.MAX_VALUE - FIRST_SHORT) {
      out.writeByte(FIRST_SHORT + entry.number);
    } else {
      out.writeByte(NUMBERED);
      out.writeInt(entry.number);
    }
  }

  /** Reads the rest of what {@link #write} wrote. */
  Entry read(Input in, byte tag) {
    if (tag == NAMED) {
      return readName(in);
    }
    int number = tag == NUMBERED ? in.readInt() : tag - FIRST_SHORT;
    return numbered.get(Objects.checkIndex(number, count));
  }

  /** A message mostly has the classes of the one before it, in the same order. */
  private Entry readName(Input in) {
    int length = in.readInt();
    int at = ((BoundedInput) in).take(length);
    Entry entry = count < numbered.size() ? numbered.get(count) : null;
    if (entry == null
        || !Arrays.equals(entry.name, 0, entry.name.length, in.getBuffer(), at, at + length)) {
      entry = entryOf(named(new String(in.getBuffer(), at, length, UTF_8)));
      if (count == numbered.size()) {
        numbered.add(entry);
      } else {
        numbered.set(count, entry);
      }
    }
    if (in.readInt() != entry.layoutHash) {
      throw new KryoException(
          entry.type.getName()
              + " has other fields, constants or serial methods here than where it was sent");
    }
    count++;
    return entry;
  }

  private Class<?> named(String name) {
    return byName.computeIfAbsent(name, this::load);
  }

  private Class<?> load(String name) {
    Class<?> primitive = Class.forPrimitiveName(name);
    if (primitive != null) {
      return primitive;
    }
    for (ClassLoader loader : Arrays.asList(graph.getClassLoader(), Kryo.class.getClassLoader())) {
      try {
        return Class.forName(name, false, loader);
      } catch (ClassNotFoundException e) {
        // The program's loader need not see the classes beside Dogear.
      }
    }
    throw new KryoException(new ClassNotFoundException(name));
  }

  private final class ClassSerializer extends Serializer<Class<?>> {
    @Override
    public void write(Kryo kryo, Output out, Class<?> type) {
      kryo.writeClassAndObject(out, nameOf(type));
    }

    @Override
    public Class<?> read(Kryo kryo, Input in, Class<? extends Class<?>> type) {
      return named((String) kryo.readClassAndObject(in));
    }
  }
}
