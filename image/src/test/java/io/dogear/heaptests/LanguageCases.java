package io.dogear.heaptests;

import static io.dogear.heaptests.HeapCase.check;

import java.io.*;
import java.lang.annotation.*;
import java.lang.invoke.*;
import java.lang.ref.*;
import java.lang.reflect.*;
import java.nio.ByteOrder;
import java.util.*;
import java.util.concurrent.atomic.*;
import java.util.function.*;

/** Objects, lambdas, reflection, references and exceptions. */
@SuppressWarnings({
  "ReferenceEquality",
  "BoxedPrimitiveEquality",
  "ImmutableEnumChecker",
  "UnusedVariable",
  "WaitNotInLoop",
  "UnnecessaryStringBuilder",
  "BoxingComparator",
  "UnusedMethod",
  "StringEquality",
  "UnnecessaryLambda"
})
public final class LanguageCases {
  private LanguageCases() {}

  static class Base {
    transient int hidden = 7;
    final String name = "base";
    volatile int counter;
  }

  @Marked("yes")
  static final class Every extends Base {
    @SuppressWarnings("HidingField")
    int hidden = 8;

    boolean z = true;
    byte b = -3;
    char c = '\uffff';
    short s = -300;
    long j = Long.MIN_VALUE;
    float f = Float.intBitsToFloat(0x7fc00123);
    double d = Double.longBitsToDouble(0xfff8000000000abcL);
    List<? extends Map<String, int[]>> generic;

    final class Inner {
      int outer() {
        return hidden;
      }
    }

    private String secret(int x) {
      return "secret " + x + hidden;
    }
  }

  @Retention(RetentionPolicy.RUNTIME)
  @interface Marked {
    String value();
  }

  record Loop(List<Object> holder, int doubled) {
    Loop {
      doubled *= 2;
    }
  }

  public enum Mood {
    CALM,
    LOUD {
      @Override
      public String toString() {
        return "LOUD!";
      }
    };
    int uses;
  }

  static final class Node {
    Node next;
    int value;
  }

  interface Marker {}

  interface Namer extends Function<String, String> {
    @Override
    String apply(String value);
  }

  static long sum(long a, long b) {
    return a + b;
  }

  static List<HeapCase> all() {
    return List.of(
        new HeapCase(
            "fields of every type",
            () -> {
              Every e = new Every();
              Every.Inner inner = e.new Inner();
              ((Base) e).hidden = 70;
              return () ->
                  List.of(
                      ((Base) e).hidden,
                      e.z,
                      e.b,
                      (int) e.c,
                      e.s,
                      e.j,
                      inner.outer(),
                      Float.floatToRawIntBits(e.f),
                      Double.doubleToRawLongBits(e.d));
            }),
        new HeapCase(
            "arrays of every type and size",
            () -> {
              Random random = new Random(1);
              Object[] arrays = {
                new boolean[] {true},
                new byte[0],
                "text".repeat(90).toCharArray(),
                new short[] {-1},
                random.ints(63).toArray(),
                random.ints(64).toArray(),
                random.longs(40_000).toArray(),
                new float[] {1.5f},
                new double[][] {random.doubles(100).toArray(), null, {}},
                new String[] {"a", null}
              };
              return () -> Arrays.deepHashCode(arrays) + " " + arrays[9].getClass();
            }),
        new HeapCase(
            "identity hashes",
            () -> {
              Object plain = new Object();
              int[] array = {1};
              Object locked = new Object();
              synchronized (locked) {
                locked.wait(1);
              }
              List<Object> all =
                  List.of(
                      plain,
                      array,
                      locked,
                      Mood.CALM,
                      Node.class,
                      Node[].class,
                      new StringBuilder("x").toString());
              all.forEach(System::identityHashCode);
              return () -> all.stream().map(System::identityHashCode).toList();
            }),
        new HeapCase(
            "cycles through a record and a lambda",
            () -> {
              Loop loop = new Loop(new ArrayList<>(), 21);
              Supplier<Loop> back = () -> loop;
              loop.holder().add(loop);
              loop.holder().add(back);
              return () -> {
                check(
                    loop.holder().get(0) == loop
                        && loop.holder().get(1) == back
                        && back.get() == loop);
                return loop.doubled();
              };
            }),
        new HeapCase(
            "a long chain",
            () -> {
              Node head = new Node();
              Node last = head;
              for (int i = 1; i < 70_000; i++) {
                last = last.next = new Node();
                last.value = i;
              }
              last.next = head;
              return () -> {
                long sum = 0;
                for (Node n = head.next; n != head; n = n.next) {
                  sum = 31 * sum + n.value;
                }
                return sum;
              };
            }),
        new HeapCase(
            "enums",
            () -> {
              Mood.LOUD.uses = 5;
              Mood[] moods = Mood.values();
              Object state = Thread.State.BLOCKED;
              return () -> {
                check(moods[1] == Mood.LOUD && state == Thread.State.BLOCKED);
                return moods[1] + " " + moods[1].uses;
              };
            }),
        new HeapCase(
            "strings and boxes",
            () -> {
              Object[] o = {
                "literal",
                new StringBuilder("literal").toString(),
                "\u4e16\ud800",
                "",
                100,
                1000,
                'c',
                true,
                5L,
                (short) 3,
                (byte) 200,
                -0.0,
                ("made" + new Random(2).nextInt()).intern(),
                "long".repeat(999)
              };
              return () -> {
                check(
                    o[0] == "literal"
                        && o[1] != "literal"
                        && o[3] == ""
                        && o[12] == ("made" + new Random(2).nextInt()).intern());
                check(
                    o[4] == (Object) 100
                        && o[6] == (Object) 'c'
                        && o[7] == (Object) true
                        && o[8] == (Object) 5L);
                check(
                    o[9] == (Object) (short) 3
                        && o[10] == (Object) (byte) 200
                        && o[5] != (Object) 1000);
                return Arrays.hashCode(o);
              };
            }),
        new HeapCase(
            "interned strings among very many",
            () -> {
              String[] many = new String[25_000];
              Arrays.setAll(
                  many, i -> i % 100 == 0 ? (i + ": \\x" + (char) (2 * i)).intern() : "s" + i);
              many[many.length - 1] = "java.lang.Object";
              many[many.length - 2] = "";
              return () -> Arrays.stream(many).filter(s -> new String(s).intern() == s).count();
            }),
        new HeapCase(
            "method references",
            () -> {
              Every e = new Every();
              IntFunction<String> bound = e::secret;
              BiFunction<Every, Integer, String> unbound = Every::secret;
              Supplier<Object> object = Object::new;
              Supplier<List<String>> list = ArrayList::new;
              IntFunction<int[]> array = int[]::new;
              ToIntFunction<List<?>> size = List::size;
              Supplier<List<String>> interfaceStatic = List::of;
              Function<int[], Object> cloned = int[]::clone;
              Namer bridged = String::toUpperCase;
              Function<String, String> erased = bridged;
              return () ->
                  List.of(
                      bound.apply(1),
                      unbound.apply(e, 2),
                      object.get().getClass(),
                      list.get(),
                      array.apply(3).length,
                      size.applyAsInt(List.of(1)),
                      interfaceStatic.get(),
                      cloned.apply(new int[0]).getClass(),
                      erased.apply("a"));
            }),
        new HeapCase(
            "method references that box",
            () -> {
              BiFunction<Integer, Long, Long> mixed = LanguageCases::sum;
              BiFunction<Long, Integer, Object> swapped = LanguageCases::sum;
              BinaryOperator<Integer> max = Integer::max;
              ToDoubleFunction<Integer> widen = Integer::doubleValue;
              ToDoubleFunction<Number> number = Number::doubleValue;
              IntFunction<Integer> box = Integer::valueOf;
              Function<Integer, Double> both = Double::valueOf;
              Function<Double, Integer> narrow = Double::intValue;
              Function<Character, Integer> code = Math::abs;
              Function<String, Integer> parse = Integer::valueOf;
              ToLongFunction<String> unboxed = Integer::valueOf;
              Supplier<Integer> five = () -> 5;
              IntSupplier generic = five::get;
              DoubleSupplier widened = five::get;
              return () ->
                  List.of(
                      mixed.apply(1, 1L << 40),
                      swapped.apply(1L << 41, 2),
                      max.apply(3, 4),
                      widen.applyAsDouble(5),
                      number.applyAsDouble(6L),
                      box.apply(7),
                      both.apply(8),
                      narrow.apply(9.5),
                      code.apply('a'),
                      parse.apply("10"),
                      unboxed.applyAsLong("11"),
                      generic.getAsInt(),
                      widened.getAsDouble());
            }),
        new HeapCase(
            "the JDK's lambdas",
            () -> {
              Comparator<String> order =
                  Comparator.comparing(String::length).thenComparing(Comparator.reverseOrder());
              Function<Integer, Integer> chain = Function.<Integer>identity().andThen(x -> x + 1);
              Predicate<String> empty = Predicate.not(String::isEmpty);
              Comparator<Map.Entry<String, Integer>> byValue = Map.Entry.comparingByValue();
              var grouping =
                  java.util.stream.Collectors.groupingBy(
                      String::length, java.util.stream.Collectors.counting());
              return () ->
                  List.of(
                      order.compare("a", "b"),
                      chain.apply(1),
                      empty.test(""),
                      byValue.compare(Map.entry("a", 1), Map.entry("b", 2)),
                      java.util.stream.Stream.of("a", "b").collect(grouping));
            }),
        new HeapCase(
            "a serialisable lambda with a marker",
            () -> {
              double captured = 2.5;
              DoubleSupplier f = (DoubleSupplier & Serializable & Marker) () -> captured;
              return () -> {
                ByteArrayOutputStream bytes = new ByteArrayOutputStream();
                new ObjectOutputStream(bytes).writeObject(f);
                Object copy =
                    new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray()))
                        .readObject();
                check(f instanceof Marker);
                return ((DoubleSupplier) copy).getAsDouble();
              };
            }),
        new HeapCase(
            "proxies and annotations",
            () -> {
              int[] calls = {3};
              IntSupplier proxy =
                  (IntSupplier)
                      Proxy.newProxyInstance(
                          Every.class.getClassLoader(),
                          new Class<?>[] {IntSupplier.class, Marker.class},
                          (self, method, arguments) -> calls[0]++);
              Marked marked = Every.class.getAnnotation(Marked.class);
              check(marked.equals(Every.class.getAnnotation(Marked.class)));
              return () ->
                  List.of(
                      proxy.getAsInt(),
                      proxy instanceof Marker,
                      marked,
                      marked.equals(Every.class.getAnnotation(Marked.class)));
            }),
        new HeapCase(
            "reflection",
            () -> {
              Method method = Every.class.getDeclaredMethod("secret", int.class);
              Field field = Base.class.getDeclaredField("name");
              field.setAccessible(true);
              Constructor<Every> constructor = Every.class.getDeclaredConstructor();
              Type generic = Every.class.getDeclaredField("generic").getGenericType();
              Object[] rest = {
                int.class,
                void.class,
                String[][].class,
                List.class.getTypeParameters()[0],
                Loop.class.getRecordComponents()[1],
                String.class.getModule(),
                method.getParameters()[0]
              };
              ClassLoader loader = Every.class.getClassLoader();
              return () -> {
                check(
                    generic.equals(Every.class.getDeclaredField("generic").getGenericType())
                        && loader == Every.class.getClassLoader());
                check(rest[3].equals(List.class.getTypeParameters()[0]));
                field.set(constructor.newInstance(), "final");
                return method.invoke(constructor.newInstance(), 4) + Arrays.toString(rest);
              };
            }),
        new HeapCase(
            "handles",
            () -> {
              MethodHandles.Lookup lookup = MethodHandles.lookup();
              MethodType type = MethodType.methodType(long.class, long.class, long.class);
              MethodHandle sum = lookup.findStatic(LanguageCases.class, "sum", type);
              MethodHandle make =
                  lookup.findConstructor(Every.class, MethodType.methodType(void.class));
              MethodHandle get = lookup.findGetter(Every.class, "j", long.class);
              MethodHandle set = lookup.findSetter(Every.class, "j", long.class);
              VarHandle counter = lookup.findVarHandle(Base.class, "counter", int.class);
              VarHandle max = lookup.findStaticVarHandle(Integer.class, "MAX_VALUE", int.class);
              VarHandle element = MethodHandles.arrayElementVarHandle(int[].class);
              VarHandle view =
                  MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);
              AtomicIntegerFieldUpdater<Base> updater =
                  AtomicIntegerFieldUpdater.newUpdater(Base.class, "counter");
              return () -> {
                Every e = (Every) make.invokeExact();
                set.invokeExact(e, 12L);
                counter.set(e, 5);
                check(type == sum.type());
                return List.of(
                    (long) sum.invokeExact(1L, 2L),
                    (long) get.invokeExact(e),
                    updater.incrementAndGet(e),
                    e.counter,
                    max.get(),
                    element.get(new int[] {9}, 0),
                    view.get(new byte[] {0, 0, 1, 0}, 0));
              };
            }),
        new HeapCase(
            "references",
            () -> {
              Object[] strong = {new int[] {1}, new int[] {2}};
              ReferenceQueue<Object> queue = new ReferenceQueue<>();
              WeakReference<Object> weak = new WeakReference<>(strong[0], queue);
              SoftReference<Object> soft = new SoftReference<>(strong[1]);
              WeakReference<Object> queued = new WeakReference<>(strong[1], queue);
              queued.enqueue();
              WeakHashMap<Object, String> map = new WeakHashMap<>(Map.of(strong[1], "kept"));
              map.put(new Object(), "lost");
              return () -> {
                check(weak.get() == strong[0] && soft.get() == strong[1] && queue.poll() == queued);
                strong[0] = null;
                System.gc();
                check(queue.remove(60_000) == weak);
                while (map.size() > 1) {
                  Thread.sleep(1);
                }
                return map.get(strong[1]);
              };
            }),
        new HeapCase(
            "exceptions",
            () -> {
              Exception e = new IOException("outer", new IllegalStateException("inner"));
              try {
                e.addSuppressed(new Exception(e.getCause().getCause().toString()));
              } catch (NullPointerException helpful) {
                e.addSuppressed(helpful);
              }
              Exception fresh = new Exception();
              return () -> {
                fresh.initCause(e).addSuppressed(new Error());
                StringWriter text = new StringWriter();
                e.printStackTrace(new PrintWriter(text));
                return text;
              };
            }));
  }

  /** Holds a method reference of a program's, for tests inside Dogear's packages. */
  public static Comparator<String> byLength() {
    return Comparator.comparingInt(String::length);
  }
}
