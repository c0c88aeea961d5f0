package io.dogear.datatype.objects;

import java.io.*;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.math.BigDecimal;
import java.util.*;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Draws an object graph with shared parts and cycles. Some of its objects have identity hashes. */
@SuppressWarnings("JdkObsolete") // Programs send these too.
final class RandomGraph {
  static class Unsent {
    int constructed = 7;
  }

  static class Body extends Unsent implements Serializable {
    final long mass;
    short kind;
    Object first;

    Body(long mass) {
      this.mass = mass;
    }
  }

  static final class Ion extends Body {
    boolean charged;
    byte level;
    float spin;
    char sign;
    Integer count;
    String name;
    Object second;
    transient Object cache = "not sent";

    Ion(long mass) {
      super(mass);
    }
  }

  record Pair(byte level, Object left, float weight, boolean flag, char sign, short kind, long time)
      implements Serializable {}

  /** Has a level with serial methods below one without. */
  static final class Custom extends Body {
    transient Object hidden;
    transient double sum;
    transient String log;

    Custom(long mass) {
      super(mass);
    }

    private void writeObject(ObjectOutputStream out) throws IOException {
      out.defaultWriteObject();
      out.writeDouble(sum);
      out.writeInt(kind);
      out.writeObject(hidden);
      out.writeShort(1);
      out.writeLong(mass);
    }

    private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
      in.defaultReadObject();
      sum = in.readDouble();
      log = in.readShort() + " " + in.readShort();
      hidden = in.readObject();
      log += " " + in.readInt();
      in.registerValidation(() -> log += " validated", 0);
    }
  }

  public static final class SelfWritten implements Externalizable {
    Object part;

    public SelfWritten() {}

    @Override
    public void writeExternal(ObjectOutput out) throws IOException {
      out.writeObject(part);
    }

    @Override
    public void readExternal(ObjectInput in) throws IOException, ClassNotFoundException {
      part = in.readObject();
    }
  }

  /** Arrives as another object, or as null. */
  static final class Resolved implements Serializable {
    Object part;

    private Object readResolve() {
      return part == null ? null : new Object[] {part};
    }
  }

  /** Is sent as its twin, if it has one. */
  static final class Twin implements Serializable {
    int number;
    transient Twin twin;

    private Object writeReplace() {
      return twin == null ? this : twin;
    }
  }

  /** Changes one array between two writes. */
  static final class Refilled implements Serializable {
    transient int[] buffer = {0};
    transient List<Object> received;

    private void writeObject(ObjectOutputStream out) throws IOException {
      int[] own = buffer.clone();
      out.writeUnshared(own);
      own[0]++;
      out.writeUnshared(own);
      out.writeObject(own);
    }

    private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
      received = Arrays.asList(in.readUnshared(), in.readUnshared(), in.readObject());
    }
  }

  static final class Handler implements InvocationHandler, Serializable {
    Object answer;

    @Override
    public Object invoke(Object proxy, Method method, Object[] arguments) {
      return answer;
    }
  }

  static final class NamedList extends ArrayList<Object> {
    String name = "list";
  }

  static final class NamedMap extends LinkedHashMap<Object, Object> {
    String name = "map";
  }

  enum Kinds {
    ALL,

    /**
     * Leaves out what version 1 could not send as the JDK does. The stored messages of that version
     * hold these graphs, so a seed's graph must stay as it is.
     */
    OF_VERSION_ONE,

    /** Leaves out the JDK's serial methods that would allocate gigabytes for a damaged count. */
    CHEAP_TO_DAMAGE
  }

  private final Random random;
  private final Kinds kinds;
  private final List<Object> made = new ArrayList<>();

  private RandomGraph(long seed, Kinds kinds) {
    random = new Random(seed);
    this.kinds = kinds;
  }

  static Object of(long seed, Kinds kinds) {
    RandomGraph graph = new RandomGraph(seed, kinds);
    return new Object[] {graph.container(2), graph.object(2), graph.value(3)};
  }

  private Object key() {
    return switch (random.nextInt(11)) {
      case 0 -> random.nextInt();
      case 1 -> random.nextLong();
      case 2 -> random.nextDouble();
      case 3 -> random.nextFloat();
      case 4 -> (short) random.nextInt();
      case 5 -> (char) random.nextInt();
      case 6 -> random.nextBoolean();
      case 7 -> (byte) random.nextInt();
      case 8 -> null;
      default -> text();
    };
  }

  private String text() {
    List<String> pieces =
        List.of("", "a", "\0", "é", "λ", "\ud800", "\udc00", "😀", "ÿ".repeat(99));
    StringBuilder text = new StringBuilder();
    random.ints(random.nextInt(4), 0, pieces.size()).forEach(i -> text.append(pieces.get(i)));
    return kept(new String(text.toString().toCharArray()));
  }

  private <T> T kept(T object) {
    if (random.nextInt(4) == 0) {
      var _ = System.identityHashCode(object);
    }
    made.add(object);
    return object;
  }

  /** A value that leads to nothing made so far, as the parts of a record must not lead back. */
  private Object apart(int depth) {
    return kept(new RandomGraph(random.nextLong(), kinds).value(depth));
  }

  private Object value(int depth) {
    return switch (random.nextInt(depth == 0 ? 3 : 9)) {
      case 0 -> key();
      case 1 -> made.isEmpty() ? null : made.get(random.nextInt(made.size()));
      case 2 -> leaf();
      case 3, 4, 5 -> container(depth - 1);
      default -> object(depth - 1);
    };
  }

  private Object leaf() {
    int size = random.nextInt(5);
    return switch (random.nextInt(9)) {
      case 0 -> kept(random.ints(size).toArray());
      case 1 -> kept(random.doubles(size).toArray());
      case 2 -> kept(new boolean[] {size == 0, true});
      case 3 -> kept(text().toCharArray());
      case 4 -> kept(new byte[size][size]);
      case 5 -> kept(BigDecimal.valueOf(random.nextLong(), size));
      case 6 -> List.of(TimeUnit.DAYS, SerialRulesTest.Colour.RED).get(size % 2);
      case 7 -> List.of(Ion.class, int[].class, long.class, Runnable.class, String.class).get(size);
      default -> kept(EnumSet.range(TimeUnit.NANOSECONDS, List.of(TimeUnit.values()).get(size)));
    };
  }

  private Object container(int depth) {
    int size = random.nextInt(depth == 0 ? 30 : 5);
    float load = List.of(0.75f, 0.1f, 1f, 9f).get(random.nextInt(4));
    Supplier<Object> part = () -> value(depth);
    return switch (random.nextInt(kinds == Kinds.CHEAP_TO_DAMAGE ? 13 : 16)) {
      case 0 -> {
        Object[] array = kept(new Serializable[size]);
        Arrays.setAll(array, _ -> part.get());
        yield array;
      }
      case 1 -> filled(new ArrayList<>(), size, part);
      case 2 -> filled(new LinkedList<>(), size, part);
      case 3 -> filled(new Vector<>(), size, part);
      case 4 -> filled(new TreeMap<>(), size, this::text, part);
      case 5 -> filled(new ArrayDeque<>(), size, this::text);
      case 6 -> filled(new HashSet<>(99, load), size, this::key);
      case 7 -> filled(new LinkedHashSet<>(1, load), size, this::key);
      // These keys may lead back to their set.
      case 8 -> filled(new LinkedHashSet<>(), size % 4, () -> ion(depth));
      case 9 -> filled(new HashMap<>(99, load), size, this::key, part);
      case 10 -> filled(new HashMap<>(1, load), size, this::collidingKey, part);
      case 11 -> filled(new LinkedHashMap<>(1, load, size % 2 == 0), size, this::key, part);
      case 12 -> filled(new ConcurrentHashMap<>(), size, this::text, this::text);
      case 13 -> filled(new NamedList(), size, part);
      case 14 -> filled(new NamedMap(), size, this::key, part);
      default -> kept(IntStream.range(0, size % 4).mapToObj(_ -> apart(depth)).toList());
    };
  }

  /** Enough of these turn a map's bucket into a tree. */
  private Object collidingKey() {
    return random.nextInt(40) << 7;
  }

  private Object filled(Collection<Object> empty, int size, Supplier<Object> element) {
    kept(empty);
    IntStream.range(0, size).forEach(_ -> empty.add(element.get()));
    return empty;
  }

  private Object filled(
      Map<Object, Object> empty, int size, Supplier<Object> key, Supplier<Object> value) {
    kept(empty);
    IntStream.range(0, size).forEach(_ -> empty.put(key.get(), value.get()));
    return empty;
  }

  private Ion ion(int depth) {
    Ion ion = kept(new Ion(random.nextLong()));
    ion.constructed = 0;
    ion.kind = (short) random.nextInt();
    ion.charged = random.nextBoolean();
    ion.level = (byte) random.nextInt();
    ion.spin = random.nextFloat();
    ion.sign = (char) random.nextInt();
    ion.count = ion.charged ? null : random.nextInt();
    ion.name = text();
    ion.first = value(depth);
    ion.second = value(depth);
    return ion;
  }

  private Object object(int depth) {
    long bits = random.nextLong();
    return switch (random.nextInt(kinds == Kinds.OF_VERSION_ONE ? 6 : 9)) {
      case 0, 1 -> ion(depth);
      case 2 ->
          kept(
              new Pair(
                  (byte) bits, apart(depth), bits / 3f, bits > 0, (char) bits, (short) bits, bits));
      case 3 -> {
        Custom custom = kept(new Custom(bits));
        custom.kind = (short) bits;
        custom.sum = bits / 3.0;
        custom.first = value(depth);
        custom.hidden = value(depth);
        yield custom;
      }
      case 4 -> {
        SelfWritten external = kept(new SelfWritten());
        external.part = value(depth);
        yield external;
      }
      case 5 -> {
        Resolved resolved = kept(new Resolved());
        resolved.part = value(depth);
        yield resolved;
      }
      case 6 -> {
        Twin common = kept(new Twin());
        common.number = (int) bits;
        Twin[] twins = {kept(new Twin()), kept(new Twin())};
        twins[0].twin = common;
        twins[1].twin = common;
        yield twins;
      }
      case 7 -> kept(new Refilled());
      default -> {
        Handler handler = new Handler();
        Class<?>[] interfaces = {Supplier.class};
        Object proxy =
            kept(Proxy.newProxyInstance(getClass().getClassLoader(), interfaces, handler));
        handler.answer = value(depth);
        yield proxy;
      }
    };
  }
}
