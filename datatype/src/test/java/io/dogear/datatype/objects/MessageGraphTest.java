package io.dogear.datatype.objects;

import static io.dogear.datatype.objects.SerialRulesTest.sent;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.esotericsoftware.kryo.io.Output;
import java.io.*;
import java.lang.reflect.Array;
import java.util.*;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The fast serialisers give what the JDK's serialisation gives. */
@SuppressWarnings("JdkObsolete") // Programs send these too.
class MessageGraphTest {
  static class Body implements Serializable {
    long mass;
    short kind;
    Object first;
  }

  static final class Ion extends Body {
    boolean charged;
    float spin;
    char sign;
    String name;
    Object second;
  }

  record Pair(byte level, Object left, double weight, int count, long time)
      implements Serializable {}

  /** Makes a graph with shared parts and cycles. Some of its objects have identity hashes. */
  private static final class Generator {
    final Random random;
    final List<Object> made = new ArrayList<>();

    Generator(long seed) {
      random = new Random(seed);
    }

    Object key() {
      return switch (random.nextInt(10)) {
        case 0 -> random.nextInt();
        case 1 -> random.nextLong();
        case 2 -> random.nextDouble();
        case 3 -> random.nextFloat();
        case 4 -> (short) random.nextInt();
        case 5 -> (char) random.nextInt();
        case 6 -> random.nextBoolean();
        case 7 -> null;
        default -> text();
      };
    }

    String text() {
      return kept(List.of("", "é", "λ\ud800").get(random.nextInt(3)) + random.nextInt(9));
    }

    <T> T kept(T object) {
      if (random.nextInt(4) == 0) {
        var _ = System.identityHashCode(object);
      }
      made.add(object);
      return object;
    }

    Object value(int depth) {
      int size = random.nextInt(depth == 1 ? 30 : 5);
      float load = List.of(0.75f, 0.1f, 1f, 9f).get(random.nextInt(4));
      boolean linked = random.nextBoolean();
      return switch (depth == 0 ? random.nextInt(4) : random.nextInt(11)) {
        case 0 -> key();
        case 1 -> made.isEmpty() ? null : made.get(random.nextInt(made.size()));
        case 2 -> kept(random.ints(size).toArray());
        case 3 ->
            List.of(TimeUnit.DAYS, SerialRulesTest.Colour.RED, Ion.class, int[].class)
                .get(size % 4);
        case 4 -> {
          Ion ion = kept(new Ion());
          ion.mass = random.nextLong();
          ion.kind = (short) random.nextInt();
          ion.charged = linked;
          ion.spin = load;
          ion.sign = (char) size;
          ion.name = text();
          ion.first = value(depth - 1);
          ion.second = value(depth - 1);
          yield ion;
        }
        case 5 -> kept(new Pair((byte) size, text(), load, -size, random.nextLong()));
        case 6 -> {
          Object[] array = kept(new Serializable[size]);
          Arrays.setAll(array, _ -> value(depth - 1));
          yield array;
        }
        case 7 -> {
          List<Object> list = kept(linked ? new LinkedList<>() : new ArrayList<>());
          IntStream.range(0, size).forEach(_ -> list.add(value(depth - 1)));
          yield list;
        }
        case 8 -> {
          Set<Object> set = kept(linked ? new LinkedHashSet<>(1, load) : new HashSet<>(99, load));
          IntStream.range(0, size).forEach(_ -> set.add(key()));
          yield set;
        }
        case 9 -> {
          Deque<Object> deque = kept(new ArrayDeque<>());
          IntStream.range(0, size).forEach(_ -> deque.push(text()));
          yield deque;
        }
        default -> {
          Map<Object, Object> map =
              kept(linked ? new LinkedHashMap<>(1, load, size % 2 == 0) : new HashMap<>(99, load));
          IntStream.range(0, size).forEach(_ -> map.put(key(), value(depth - 1)));
          yield map;
        }
      };
    }
  }

  /** Shows the values, classes and order of a graph, and which of its objects are shared. */
  private static void describe(
      Object object, IdentityHashMap<Object, Integer> seen, List<Object> out) {
    if (object == null
        || object instanceof Number
        || object instanceof Character
        || object instanceof Boolean) {
      out.add(object);
      return;
    }
    Integer number = seen.putIfAbsent(object, seen.size());
    out.add(number == null ? object.getClass() : "object " + number);
    List<Object> parts = new ArrayList<>();
    switch (number == null ? object : "") {
      case Ion ion ->
          Collections.addAll(
              parts,
              ion.mass,
              ion.kind,
              ion.charged,
              ion.spin,
              ion.sign,
              ion.name,
              ion.first,
              ion.second);
      case Pair pair ->
          Collections.addAll(parts, pair.level, pair.left, pair.weight, pair.count, pair.time);
      case Object[] array -> Collections.addAll(parts, array);
      case int[] numbers -> out.add(Arrays.toString(numbers));
      case Collection<?> elements -> parts.addAll(elements);
      case Map<?, ?> map -> {
        // This moves the first key of a map that is in the order of access.
        var _ = map.get(map.isEmpty() ? null : map.keySet().iterator().next());
        map.forEach((key, value) -> Collections.addAll(parts, key, value));
      }
      case Object other -> out.add(other);
    }
    parts.forEach(part -> describe(part, seen, out));
  }

  private static List<Object> described(Object graph) {
    List<Object> out = new ArrayList<>();
    describe(graph, new IdentityHashMap<>(), out);
    return out;
  }

  private static Object sentByTheJdk(Object graph) throws Exception {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
      out.writeObject(graph);
    }
    return new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
  }

  private static byte[] encodedAsVersionOne(Object graph) {
    GraphKryo kryo = new GraphKryo(ObjectCodec.contextLoader());
    Output out = kryo.emptyOutput();
    out.writeByte(1);
    out.writeInt(1);
    kryo.writeClassAndObject(out, graph);
    return out.toBytes();
  }

  @Test
  void randomGraphsArriveAsTheyDoByTheJdksSerialisation() throws Exception {
    for (int seed = 0; seed < 300; seed++) {
      Object graph = new Generator(seed).value(4);
      // The first send meets objects without hashes, and the second meets those that it has given.
      List<Object> first = described(sent(graph));
      List<Object> second = described(sent(graph));
      List<Object> expected = described(sentByTheJdk(graph));
      assertThat(first).as("seed " + seed).isEqualTo(expected);
      assertThat(second).as("seed " + seed).isEqualTo(expected);
      if (seed % 10 == 0) {
        assertThat(described(ObjectCodec.decode(encodedAsVersionOne(graph), null)[0]))
            .as("version 1 of seed " + seed)
            .isEqualTo(expected);
      }
    }
  }

  @Test
  void manyObjectsKeepTheirIdentitiesWhetherOrNotTheyAreHashedOrLocked() {
    Object[] twice = new Object[6000];
    for (int i = 0; i < 3000; i++) {
      twice[i] = twice[3000 + i] = new Ion();
      var _ = i % 2 == 0 ? System.identityHashCode(twice[i]) : 0;
    }
    Object locked = twice[1];
    Object[] copy;
    synchronized (locked) {
      copy = sent(twice);
    }
    assertThat(new HashSet<>(Arrays.asList(copy))).hasSize(3000);
    IntStream.range(0, 3000).forEach(i -> assertThat(copy[i]).isSameAs(copy[3000 + i]));
  }

  @Test
  void aMessageMayHaveMoreClassesThanHaveShortTags() {
    Object[] arrays = new Object[400];
    Arrays.setAll(arrays, i -> Array.newInstance(Ion.class, new int[1 + i % 200]));
    Object[] copy = sent(arrays);
    IntStream.range(0, 400).forEach(i -> assertThat(copy[i]).hasSameClassAs(arrays[i]));
  }

  static final class Before implements Serializable {}

  static final class Hooked implements Serializable {
    private Object readResolve() {
      return this;
    }
  }

  @Test
  void aClassThatHasGainedASerialMethodIsAnError() {
    String message = new String(ObjectCodec.encode(new Object[] {new Before()}), ISO_8859_1);
    byte[] later = message.replace("Before", "Hooked").getBytes(ISO_8859_1);
    assertThatThrownBy(() -> ObjectCodec.decode(later, null))
        .hasMessageContaining(Hooked.class.getName() + " has gained or lost a serial method");
  }

  @Test
  void aMessageThatIsCutShortIsAnError() {
    Ion ion = new Ion();
    ion.first = new ArrayList<>(List.of("text", 1.5, new Ion()));
    byte[] whole = ObjectCodec.encode(new Object[] {ion});
    for (int length = 0; length < whole.length; length += 7) {
      byte[] part = Arrays.copyOf(whole, length);
      assertThatThrownBy(() -> ObjectCodec.decode(part, null))
          .isInstanceOf(ObjectCodecException.class);
    }
  }
}
