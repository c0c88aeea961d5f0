package io.dogear.datatype.objects;

import static io.dogear.datatype.objects.SerialRulesTest.sent;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dogear.datatype.objects.RandomGraph.Ion;
import io.dogear.datatype.objects.RandomGraph.Kinds;
import java.io.*;
import java.lang.reflect.Array;
import java.lang.reflect.Proxy;
import java.util.*;
import java.util.stream.IntStream;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.Test;

/** The fast serialisers give what the JDK's serialisation gives. */
class MessageGraphTest {
  private static final int SEEDS = Boolean.getBoolean("dogear.full") ? 20_000 : 500;

  private static Object sentByTheJdk(Object graph) throws Exception {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
      out.writeObject(graph);
    }
    return new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
  }

  private static byte[] encoded(Object graph) {
    return ObjectCodec.encode(new Object[] {graph});
  }

  private static Object decoded(byte[] message) {
    return ObjectCodec.decode(message, null)[0];
  }

  /** What commit 5af8e1e has made of graphs of {@link Kinds#OF_VERSION_ONE}, by seed from 0. */
  private static List<byte[]> messagesOfVersionOne() throws IOException {
    List<byte[]> messages = new ArrayList<>();
    try (var in =
        new DataInputStream(
            new GZIPInputStream(MessageGraphTest.class.getResourceAsStream("version-1.gz")))) {
      for (int left = in.readInt(); left > 0; left--) {
        messages.add(in.readNBytes(in.readInt()));
      }
    }
    return messages;
  }

  @Test
  void randomGraphsArriveAsTheyDoByTheJdksSerialisation() throws Exception {
    for (int seed = 0; seed < SEEDS; seed++) {
      Object graph = RandomGraph.of(seed, Kinds.ALL);
      // The first send meets objects without hashes, and the second meets those that it has given.
      List<Object> first = GraphDescription.of(sent(graph));
      List<Object> second = GraphDescription.of(sent(graph));
      List<Object> expected = GraphDescription.of(sentByTheJdk(graph));
      assertThat(first).as("seed " + seed).isEqualTo(expected);
      assertThat(second).as("seed " + seed).isEqualTo(expected);
    }
  }

  @Test
  void messagesOfVersionOneAreStillRead() throws Exception {
    List<byte[]> messages = messagesOfVersionOne();
    assertThat(messages).hasSize(50);
    for (int seed = 0; seed < messages.size(); seed++) {
      assertThat(GraphDescription.of(decoded(messages.get(seed))))
          .as("seed " + seed)
          .isEqualTo(GraphDescription.of(sentByTheJdk(RandomGraph.of(seed, Kinds.OF_VERSION_ONE))));
    }
  }

  /** A message has no checksum of its own, so a changed number is just another number. */
  @Test
  void damagedBytesGiveAnErrorOrSoundObjects() {
    int errors = 0;
    for (int seed = 0; seed < SEEDS; seed++) {
      Random random = new Random(seed);
      byte[] whole = encoded(RandomGraph.of(seed, Kinds.CHEAP_TO_DAMAGE));
      byte[] longer = Arrays.copyOf(whole, whole.length + 1);
      byte[] shorter = Arrays.copyOf(whole, random.nextInt(whole.length));
      assertThatThrownBy(() -> decoded(longer)).isInstanceOf(ObjectCodecException.class);
      assertThatThrownBy(() -> decoded(shorter)).isInstanceOf(ObjectCodecException.class);
      for (int round = 0; round < 4; round++) {
        byte[] damaged = whole.clone();
        int from = random.nextInt(damaged.length);
        int to = Math.min(damaged.length, from + (round == 0 ? 5 : 1));
        Arrays.fill(damaged, from, to, (byte) (round < 2 ? -1 : random.nextInt(12)));
        try {
          ObjectCodec.decode(damaged, null);
        } catch (ObjectCodecException e) {
          errors++;
        }
      }
    }
    assertThat(errors).isGreaterThan(SEEDS);
  }

  @Test
  void aTagForFieldsThatAClassLacksIsAnError() {
    byte[] damaged = encoded(new RandomGraph.Refilled());
    damaged[damaged.length - 1] = HookOutput.FIELDS;
    assertThatThrownBy(() -> decoded(damaged)).hasMessageContaining("damaged");
  }

  record Flag(boolean value) implements Serializable {}

  static final class Flags implements Serializable {
    boolean value = true;
  }

  @Test
  void aDamagedBooleanIsStillTrueOrFalse() {
    for (Object flags : List.of(new Flag(true), new Flags(), new boolean[] {true})) {
      byte[] whole = encoded(flags);
      byte[] damaged = whole.clone();
      damaged[damaged.length - 1] = 2;
      assertThat(encoded(decoded(damaged))).isEqualTo(whole);
    }
  }

  static final class Overreader implements Serializable {
    private void writeObject(ObjectOutputStream out) throws IOException {
      out.write(new byte[4096]);
    }

    private void readObject(ObjectInputStream in) throws IOException {
      var _ = in.read(new byte[8], 0, 4096);
    }
  }

  @Test
  void aSerialMethodCannotReadPastTheEndOfItsArray() {
    assertThatThrownBy(() -> sent(new Overreader()))
        .hasCauseInstanceOf(IndexOutOfBoundsException.class);
  }

  /** Goes on after its part has failed. */
  static final class Forgiving implements Serializable {
    transient Object part;

    private void writeObject(ObjectOutputStream out) throws IOException {
      try {
        out.writeObject(part);
      } catch (RuntimeException e) {
        out.writeObject(null);
      }
    }

    private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
      try {
        part = in.readObject();
      } catch (RuntimeException e) {
        part = null;
      }
    }
  }

  @Test
  void aFailureThatASerialMethodCatchesStillFailsTheMessage() {
    Forgiving forgiving = new Forgiving();
    forgiving.part = Optional.empty();
    assertThatThrownBy(() -> encoded(forgiving)).hasMessageContaining("java.util.Optional");
    forgiving.part = new Overreader();
    assertThatThrownBy(() -> sent(forgiving)).hasCauseInstanceOf(IndexOutOfBoundsException.class);
  }

  static final class City implements Serializable {
    final Set<City> adjacent = new HashSet<>();
    final String name;
    final int zone;

    City(String name, int zone) {
      this.name = name;
      this.zone = zone;
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof City city && name.equals(city.name) && zone == city.zone;
    }

    @Override
    public int hashCode() {
      return Objects.hash(name, zone);
    }
  }

  /** The JDK hashes such a key while all its fields are still unset, and loses it. */
  @Test
  void aKeyInACycleIsFoundByItsNumbersAndStrings() {
    City one = new City("one", 1);
    City two = new City("two", 2);
    one.adjacent.add(two);
    two.adjacent.add(one);
    City copy = sent(one);
    assertThat(copy.adjacent.contains(two)).isTrue();
    assertThat(copy.adjacent.iterator().next().adjacent.contains(one)).isTrue();
  }

  @Test
  void theClassOfAProxyIsNotSentByItsName() {
    Class<?>[] interfaces = {Runnable.class};
    Object proxy = Proxy.newProxyInstance(null, interfaces, new RandomGraph.Handler());
    assertThatThrownBy(() -> encoded(proxy.getClass())).hasMessageContaining("only this JVM");
  }

  @Test
  void manyObjectsKeepTheirIdentitiesWhetherOrNotTheyAreHashedOrLocked() {
    Object[] twice = new Object[6000];
    for (int i = 0; i < 3000; i++) {
      twice[i] = twice[3000 + i] = new Ion(0);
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

  // Versions of one class, whose names have the same length.

  static final class Before implements Serializable {
    int value = 1;
  }

  static final class Solved implements Serializable {
    int value;

    private Object readResolve() {
      return "resolved " + value;
    }
  }

  static final class Traded implements Serializable {
    int value = 2;

    private Object writeReplace() {
      return this;
    }
  }

  static final class Floats implements Serializable {
    float value;
  }

  static final class Hooked implements Serializable {
    int value;

    private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
      in.defaultReadObject();
    }
  }

  enum Rising {
    LOW,
    HIGH
  }

  enum Turned {
    HIGH,
    LOW
  }

  private static Object receivedAs(Class<?> version, Object object) {
    String message = new String(encoded(object), ISO_8859_1);
    return decoded(
        message.replace(object.getClass().getName(), version.getName()).getBytes(ISO_8859_1));
  }

  @Test
  void aClassMayGainOrLoseReadResolveOrWriteReplaceWhileAMessageIsInFlight() {
    assertThat(receivedAs(Solved.class, new Before())).isEqualTo("resolved 1");
    assertThat(((Traded) receivedAs(Traded.class, new Before())).value).isEqualTo(1);
    assertThat(((Before) receivedAs(Before.class, new Traded())).value).isEqualTo(2);
  }

  @Test
  void aClassThatWouldMisreadTheMessageIsAnError() {
    Map.of(Floats.class, new Before(), Hooked.class, new Before(), Turned.class, Rising.LOW)
        .forEach(
            (version, object) ->
                assertThatThrownBy(() -> receivedAs(version, object))
                    .hasMessageContaining(version.getName() + " has other fields"));
  }
}
