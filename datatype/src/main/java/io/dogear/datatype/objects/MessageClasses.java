package io.dogear.datatype.objects;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.KryoException;
import com.esotericsoftware.kryo.Serializer;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import java.lang.reflect.Proxy;
import java.util.*;
import org.jspecify.annotations.Nullable;

/** Numbers the classes of a message, and keeps each class's serialiser for later messages. */
final class MessageClasses {
  private static final byte NAMED = MessageGraph.FIRST_CLASS_TAG;
  private static final byte NUMBERED = NAMED + 1;

  /** The tags from this one on stand for the first classes of a message. */
  private static final byte FIRST_SHORT = NUMBERED + 1;

  private static final Set<Class<?>> BOXES =
      Set.of(Boolean.class, Byte.class, Character.class, Short.class, Float.class);

  /** A class, with its number in the message that last had it. */
  final class Entry {
    final Class<?> type;

    /** Whether references to one object must stay references to one object. */
    final boolean hasIdentity;

    private final byte[] name;
    private @Nullable Serializer<Object> serializer;
    private long message = -1;
    private int number;

    private Entry(Class<?> type) {
      this.type = type;
      hasIdentity = !BOXES.contains(type) && !type.isEnum() && type != Class.class;
      name = type.getName().getBytes(UTF_8);
    }

    /** A class that is only named, as by a {@code Class} object, needs none. */
    Serializer<Object> serializer() {
      if (serializer == null) {
        serializer = serializerOf(type);
      }
      return serializer;
    }
  }

  private final MessageGraph graph;
  private final IdentityHashMap<Class<?>, Entry> entries = new IdentityHashMap<>();
  private final Map<String, Entry> byName = new HashMap<>();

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
        entry = entryOf(sentAs(type));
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
    return sentAs(type) == type ? entries.computeIfAbsent(type, Entry::new) : new Entry(type);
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
    if (found == null && type != Object.class) {
      found = PlainSerializers.of(type);
    }
    return found == null ? new SerialRules() : (Serializer<Object>) found;
  }

  void write(Output out, Entry entry) {
    if (entry.message != message) {
      entry.message = message;
      entry.number = count++;
      out.writeByte(NAMED);
      out.writeInt(entry.name.length);
      out.writeBytes(entry.name);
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
    int at = MessageGraph.take(in, length);
    Entry entry = count < numbered.size() ? numbered.get(count) : null;
    if (entry == null
        || !Arrays.equals(entry.name, 0, entry.name.length, in.getBuffer(), at, at + length)) {
      entry = byName.computeIfAbsent(new String(in.getBuffer(), at, length, UTF_8), this::load);
      if (count == numbered.size()) {
        numbered.add(entry);
      } else {
        numbered.set(count, entry);
      }
    }
    count++;
    return entry;
  }

  private Entry load(String name) {
    Class<?> primitive = Class.forPrimitiveName(name);
    if (primitive != null) {
      return entryOf(primitive);
    }
    for (ClassLoader loader : Arrays.asList(graph.getClassLoader(), Kryo.class.getClassLoader())) {
      try {
        return entryOf(Class.forName(name, false, loader));
      } catch (ClassNotFoundException e) {
        // The program's loader need not see the classes beside Dogear.
      }
    }
    throw new KryoException(new ClassNotFoundException(name));
  }

  private final class ClassSerializer extends Serializer<Class<?>> {
    @Override
    public void write(Kryo kryo, Output out, Class<?> type) {
      MessageClasses.this.write(out, entryOf(type));
    }

    @Override
    public Class<?> read(Kryo kryo, Input in, Class<? extends Class<?>> type) {
      return MessageClasses.this.read(in, in.readByte()).type;
    }
  }
}
