package io.dogear.datatype.objects;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.KryoException;
import com.esotericsoftware.kryo.Serializer;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import io.dogear.datatype.jdk.JdkValues;
import java.lang.reflect.Array;
import java.util.*;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * The serialisers of arrays of objects, and of the JDK's commonest collections. A hash table gets
 * the size that its own {@code readObject} would give it, and so has the same order.
 */
@SuppressWarnings("NonApiType") // Each serialiser is for exactly its classes.
final class ContainerSerializers {
  private static final int MIN_MAP_CAPACITY = 16;

  private ContainerSerializers() {}

  /** Null for any other class, and so for the subclasses of these collections. */
  static @Nullable Serializer<?> of(Class<?> type) {
    if (type.isArray()) {
      return new OfArray();
    } else if (type == ArrayList.class) {
      return new OfSequence(ArrayList::new);
    } else if (type == ArrayDeque.class) {
      return new OfSequence(ArrayDeque::new);
    } else if (type == LinkedList.class) {
      return new OfSequence(ContainerSerializers::newLinkedList);
    } else if (type == HashSet.class || type == LinkedHashSet.class) {
      return new OfHashSet();
    }
    return type == HashMap.class || type == LinkedHashMap.class ? new OfHashMap() : null;
  }

  @SuppressWarnings("JdkObsolete") // The receiver gets the sender's class.
  private static Collection<@Nullable Object> newLinkedList(int unusedSize) {
    return new LinkedList<>();
  }

  private static int readSize(Input in) {
    return ((BoundedInput) in).requireRoom(in.readInt());
  }

  private static float readLoadFactor(Input in) {
    float load = in.readFloat();
    if (!(load > 0)) {
      throw new KryoException("the bytes of a hash table are damaged");
    }
    return Math.clamp(load, 0.25f, 4.0f);
  }

  /** Another thread, or an element's own serial method, may change a collection meanwhile. */
  private static void requireAllWritten(int left) {
    if (left != 0) {
      throw new ConcurrentModificationException("a collection has changed while it was being sent");
    }
  }

  private static void writeElements(Kryo kryo, Output out, Collection<?> elements) {
    int left = elements.size();
    out.writeInt(left);
    for (Object element : elements) {
      kryo.writeClassAndObject(out, element);
      left--;
    }
    requireAllWritten(left);
  }

  private static Collection<@Nullable Object> readElements(
      Kryo kryo, Input in, int size, Collection<@Nullable Object> empty) {
    ((MessageGraph) kryo).made(empty);
    for (int i = 0; i < size; i++) {
      empty.add(kryo.readClassAndObject(in));
    }
    return empty;
  }

  private static final class OfArray extends Serializer<@Nullable Object[]> {
    @Override
    public void write(Kryo kryo, Output out, @Nullable Object[] array) {
      out.writeInt(array.length);
      for (Object element : array) {
        kryo.writeClassAndObject(out, element);
      }
    }

    @Override
    public @Nullable Object[] read(Kryo kryo, Input in, Class<? extends @Nullable Object[]> type) {
      @Nullable Object[] array =
          (Object[]) Array.newInstance(type.getComponentType(), readSize(in));
      ((MessageGraph) kryo).made(array);
      for (int i = 0; i < array.length; i++) {
        array[i] = kryo.readClassAndObject(in);
      }
      return array;
    }
  }

  private static final class OfSequence extends Serializer<Collection<?>> {
    private final IntFunction<Collection<@Nullable Object>> withCapacity;

    OfSequence(IntFunction<Collection<@Nullable Object>> withCapacity) {
      this.withCapacity = withCapacity;
    }

    @Override
    public void write(Kryo kryo, Output out, Collection<?> elements) {
      writeElements(kryo, out, elements);
    }

    @Override
    public Collection<?> read(Kryo kryo, Input in, Class<? extends Collection<?>> type) {
      int size = readSize(in);
      return readElements(kryo, in, size, withCapacity.apply(size));
    }
  }

  private static final class OfHashSet extends Serializer<HashSet<?>> {
    @Override
    public void write(Kryo kryo, Output out, HashSet<?> set) {
      out.writeFloat(JdkValues.loadFactor(set));
      writeElements(kryo, out, set);
    }

    @Override
    public HashSet<?> read(Kryo kryo, Input in, Class<? extends HashSet<?>> type) {
      float load = readLoadFactor(in);
      int size = readSize(in);
      int capacity = (int) (size * (1 / load));
      HashSet<@Nullable Object> set =
          HashSet.class.equals(type)
              ? new HashSet<>(capacity, load)
              : new LinkedHashSet<>(capacity, load);
      readElements(kryo, in, size, set);
      return set;
    }
  }

  private static final class OfHashMap extends Serializer<HashMap<?, ?>> {
    @Override
    public void write(Kryo kryo, Output out, HashMap<?, ?> map) {
      int left = map.size();
      out.writeFloat(JdkValues.loadFactor(map));
      out.writeInt(left);
      if (map instanceof LinkedHashMap<?, ?> linked) {
        out.writeBoolean(JdkValues.isInAccessOrder(linked));
      }
      for (Map.Entry<?, ?> entry : map.entrySet()) {
        kryo.writeClassAndObject(out, entry.getKey());
        kryo.writeClassAndObject(out, entry.getValue());
        left--;
      }
      requireAllWritten(left);
    }

    @Override
    public HashMap<?, ?> read(Kryo kryo, Input in, Class<? extends HashMap<?, ?>> type) {
      float load = readLoadFactor(in);
      int size = readSize(in);
      int capacity = Math.max(MIN_MAP_CAPACITY, (int) Math.ceil(size / (double) load));
      HashMap<@Nullable Object, @Nullable Object> map =
          HashMap.class.equals(type)
              ? size == 0 ? JdkValues.emptyMap(load) : new HashMap<>(capacity, load)
              : new LinkedHashMap<>(capacity, load, in.readBoolean());
      ((MessageGraph) kryo).made(map);
      for (int i = 0; i < size; i++) {
        map.put(kryo.readClassAndObject(in), kryo.readClassAndObject(in));
      }
      return map;
    }
  }
}
