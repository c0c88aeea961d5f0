package io.dogear.datatype.objects;

import static io.dogear.datatype.Types.OBJECT;
import static io.dogear.datatype.Types.assertRefused;
import static io.dogear.datatype.Types.source;
import static io.dogear.datatype.Types.target;
import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.datatype.DatatypeException.Problem;
import io.dogear.datatype.buffer.BufferRegion;
import java.io.Externalizable;
import java.io.IOException;
import java.io.ObjectInput;
import java.io.ObjectInputStream;
import java.io.ObjectOutput;
import java.io.ObjectOutputStream;
import java.io.OptionalDataException;
import java.io.Serializable;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.URL;
import java.net.URLClassLoader;
import java.time.LocalDate;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.Comparator;
import java.util.Date;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import java.util.Vector;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntSupplier;
import org.junit.jupiter.api.Test;

@SuppressWarnings({"JdkObsolete", "JavaUtilDate"}) // Programs send these too.
class SerialRulesTest {
  @SuppressWarnings("unchecked")
  static <T> T sent(T object) {
    return (T) ObjectCodec.decode(ObjectCodec.encode(new Object[] {object}), null)[0];
  }

  static class Base {
    int inherited = 7;
  }

  static class Node extends Base implements Serializable {
    byte b = 1;
    char c = 'c';
    boolean z = true;
    float f = 1.5f;
    double d = -2.5;
    transient int cache = 9;
    Object next;
  }

  static class Hooked implements Serializable {
    final int id = Integer.parseInt("3");
    transient Object shared;
    transient String log = "";

    private void writeObject(ObjectOutputStream out) throws IOException {
      out.defaultWriteObject();
      out.writeUTF("text");
      out.writeObject(shared);
      out.writeLong(5);
      out.writeObject("never read");
    }

    private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
      in.defaultReadObject();
      log = in.readUTF();
      shared = in.readObject();
      in.registerValidation(() -> log += " validated", 0);
      try {
        in.readObject();
      } catch (OptionalDataException e) {
        log += " " + e.length;
      }
    }
  }

  static final class Singleton implements Serializable {
    static final Singleton INSTANCE = new Singleton();

    private Object readResolve() {
      return INSTANCE;
    }
  }

  public static class External implements Externalizable {
    int value;
    int constructed = 4;

    public External() {}

    @Override
    public void writeExternal(ObjectOutput out) throws IOException {
      out.writeInt(value);
    }

    @Override
    public void readExternal(ObjectInput in) throws IOException {
      value = in.readInt();
    }
  }

  record Point(String name, double x, List<Object> more) implements Serializable {}

  record Constant(int value) implements InvocationHandler, Serializable {
    @Override
    public Object invoke(Object proxy, Method method, Object[] arguments) {
      return value;
    }
  }

  enum Colour {
    RED {},
    GREEN
  }

  @Test
  void theJdksOwnClassesArriveEqualAndOfTheSameClass() {
    var reversed = new TreeMap<String, Integer>(Comparator.reverseOrder());
    reversed.putAll(Map.of("a", 1, "b", 2));
    List<Object> samples =
        List.of(
            "text",
            1,
            2L,
            'c',
            1.5,
            Colour.RED,
            String.class,
            int.class,
            void.class,
            Runnable.class,
            reversed,
            new int[] {1, -2},
            new double[][] {{1}, {2, 3}},
            new String[] {"a", null},
            new ArrayList<>(List.of(1, "a")),
            new LinkedList<>(List.of(1)),
            new Vector<>(List.of(1)),
            new HashMap<>(Map.of(1, 2)),
            new LinkedHashMap<>(Map.of(1, 2)),
            new HashSet<>(Set.of(1)),
            new ConcurrentHashMap<>(Map.of(1, 2)),
            new TreeSet<>(Set.of(2, 1)),
            new EnumMap<>(Map.of(Colour.RED, 1)),
            EnumSet.of(Colour.GREEN),
            List.of(1, 2, 3),
            Map.of(1, 2),
            Arrays.asList(1, 2),
            Collections.emptyList(),
            Collections.unmodifiableList(new ArrayList<>(List.of(1))),
            Collections.synchronizedMap(new HashMap<>(Map.of(1, 2))),
            new BigInteger("-123456789012345678901"),
            new BigDecimal("1.50"),
            LocalDate.of(2000, 1, 2),
            new Date(5),
            new UUID(1, 2),
            BitSet.valueOf(new long[] {5}),
            Locale.FRANCE,
            new Point("p", 1, List.of(2)));
    for (Object sample : samples) {
      assertThat(sent(sample)).isEqualTo(sample).hasSameClassAs(sample);
    }
    assertThat(sent(reversed).firstKey()).isEqualTo("b");
    assertThat(sent(new PriorityQueue<>(List.of(3, 1))).peek()).isEqualTo(1);
    assertThat(sent(new ArrayDeque<>(List.of(3, 1)))).containsExactly(3, 1);
    assertThat(sent(new Random(1)).nextLong()).isEqualTo(new Random(1).nextLong());
    assertThat(sent(new StringBuffer("a")).toString()).isEqualTo("a");
    assertThat(sent(new IOException("a", new Error("b")))).hasMessage("a").hasRootCauseMessage("b");
  }

  @Test
  void transientFieldsAreLeftOutAndAPlainSuperclassIsConstructed() {
    var node = new Node();
    node.inherited = 1;
    Node copy = sent(node);
    assertThat(List.<Object>of(copy.b, copy.c, copy.z, copy.f, copy.d, copy.cache, copy.inherited))
        .containsExactly((byte) 1, 'c', true, 1.5f, -2.5, 0, 7);
  }

  @Test
  void aClassesOwnMethodsRunAndShareTheGraph() {
    var node = new Node();
    var hooked = new Hooked();
    node.next = hooked;
    hooked.shared = node;
    Object[] copy = sent(new Object[] {node, "never read", hooked});
    assertThat(((Hooked) copy[2]).shared).isSameAs(copy[0]);
    assertThat(((Hooked) copy[2]).log).isEqualTo("text 8 validated");
    assertThat(((Hooked) copy[2]).id).isEqualTo(3);
    assertThat(copy[1]).isEqualTo("never read");
  }

  @Test
  void everyReferenceToAResolvedOrReplacedObjectLeadsToTheResult() {
    List<Integer> replaced = List.of(1, 2, 3);
    Object[] copy = sent(new Object[] {Singleton.INSTANCE, Singleton.INSTANCE, replaced, replaced});
    assertThat(copy[0]).isSameAs(copy[1]).isSameAs(Singleton.INSTANCE);
    assertThat(copy[2]).isSameAs(copy[3]).isEqualTo(replaced);
  }

  @Test
  void anExternalizableIsConstructedAndReadsItself() {
    var external = new External();
    external.value = 8;
    external.constructed = 0;
    assertThat(sent(external)).extracting(e -> e.value, e -> e.constructed).containsExactly(8, 4);
  }

  @Test
  void serializableLambdasAndProxiesWork() {
    int captured = Integer.parseInt("6");
    IntSupplier lambda = (IntSupplier & Serializable) () -> captured * 7;
    assertThat(sent(lambda).getAsInt()).isEqualTo(42);
    Object proxy =
        Proxy.newProxyInstance(
            getClass().getClassLoader(), new Class<?>[] {IntSupplier.class}, new Constant(5));
    assertThat(((IntSupplier) sent(proxy)).getAsInt()).isEqualTo(5);
  }

  @Test
  void aProgramsPlainClassNeedNotBeSerializable() {
    var plain = new Base();
    plain.inherited = 1;
    assertThat(sent(plain).inherited).isEqualTo(1);
  }

  private static void assertNotSent(Object object, String words) {
    assertRefused(
        Problem.TYPE,
        words,
        () ->
            BufferRegion.copy(
                source(new Object[] {object}, 0, 1, OBJECT), target(new Object[1], 0, 1, OBJECT)));
    assertThat(sent(List.of("still works"))).containsExactly("still works");
  }

  @Test
  void whatCannotBeSentIsNamed() {
    assertNotSent(List.of(Thread.currentThread()), "NotSerializableException: java.lang.Thread");
    assertNotSent(Optional.of(1), "java.util.Optional");
    assertNotSent((IntSupplier) () -> 1, "SerialRulesTest$$Lambda");
    var cyclic = new Point("p", 1, new ArrayList<>());
    cyclic.more.add(cyclic);
    assertNotSent(cyclic, "cannot refer back");
  }

  @Test
  void aChainThatOverflowsTheStackIsAClearError() {
    Object chain = null;
    for (int i = 0; i < 300_000; i++) {
      var node = new Node();
      node.next = chain;
      chain = node;
    }
    assertNotSent(chain, "-Xss");
  }

  @Test
  void classesComeFromTheContextClassLoader() throws IOException {
    byte[] encoded = ObjectCodec.encode(new Object[] {new Base()});
    URL[] path = {Base.class.getProtectionDomain().getCodeSource().getLocation()};
    Thread thread = Thread.currentThread();
    ClassLoader original = thread.getContextClassLoader();
    try (var loader = new URLClassLoader(path, null)) {
      thread.setContextClassLoader(loader);
      assertThat(ObjectCodec.decode(encoded, null)[0].getClass().getClassLoader()).isSameAs(loader);
    } finally {
      thread.setContextClassLoader(original);
    }
  }
}
