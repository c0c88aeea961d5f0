package p;

import static io.dogear.image.Probe.*;

import java.io.IOException;
import java.io.InputStream;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Proxy;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.ByteBuffer;
import java.util.*;
import java.util.function.*;

/** Classes of one name in several loaders, each with statics and frames of its own. */
public class Plugins {
  /** Defines the plug-in's classes itself, and each only once, as an in-memory compiler does. */
  static class ChildFirst extends ClassLoader {
    final Map<String, byte[]> pending = new HashMap<>();

    ChildFirst(String name) throws IOException {
      super(name, Plugins.class.getClassLoader());
      for (String each : List.of("p.Counter", "p.Base", "p.Part", "p.Broken", "p.Shape")) {
        pending.put(each, bytesOf(each));
      }
      definePackage("p", "a specification", null, null, null, "1.2", null, null);
    }

    @Override
    public Class<?> loadClass(String name) throws ClassNotFoundException {
      Class<?> known = findLoadedClass(name);
      byte[] bytes = known == null ? pending.remove(name) : null;
      if (bytes == null) {
        return known != null ? known : getParent().loadClass(name);
      }
      ByteBuffer direct = ByteBuffer.allocateDirect(bytes.length).put(bytes).flip();
      return defineClass(name, direct, (java.security.ProtectionDomain) null);
    }
  }

  static byte[] bytesOf(String name) throws IOException {
    try (InputStream in = ClassLoader.getSystemResourceAsStream(name.replace('.', '/') + ".class")) {
      return in.readAllBytes();
    }
  }

  @SuppressWarnings("unchecked")
  static Function<IntUnaryOperator, String> make(Class<?> type) throws Exception {
    var constructor = type.getDeclaredConstructor();
    constructor.setAccessible(true);
    return (Function<IntUnaryOperator, String>) constructor.newInstance();
  }

  public static void main(String[] args) throws Throwable {
    URL classes = Plugins.class.getProtectionDomain().getCodeSource().getLocation();
    URLClassLoader isolated = new URLClassLoader("isolated", new URL[] {classes}, null);
    ChildFirst first = new ChildFirst("first");
    first.setDefaultAssertionStatus(true);
    Class<?> hidden =
        MethodHandles.lookup()
            .defineHiddenClassWithClassData(bytesOf("p.Secret"), new int[] {40}, true, MethodHandles.Lookup.ClassOption.NESTMATE)
            .lookupClass();
    byte[] twin = new String(bytesOf("p.Twin1"), "ISO-8859-1").replace("Twin1", "Twin2").getBytes("ISO-8859-1");
    make(MethodHandles.lookup().defineClass(twin)).apply(value -> value);
    List<Function<IntUnaryOperator, String>> plugins =
        List.of(
            make(isolated.loadClass("p.Counter")),
            make(first.loadClass("p.Counter")),
            make(new ChildFirst("second").loadClass("p.Counter")),
            make(hidden));
    Class<?> shape = first.loadClass("p.Shape");
    Object proxy = Proxy.newProxyInstance(first, new Class<?>[] {shape}, (_, method, _) -> method.getName());
    Map<Class<?>, Integer> places = new HashMap<>();
    plugins.forEach(plugin -> places.put(plugin.getClass(), places.size()));
    int[] hashes = {proxy.getClass().hashCode(), hidden.hashCode(), first.hashCode(), 0};
    IntSupplier lambda = () -> hashes.length;
    hashes[3] = lambda.getClass().hashCode();
    Object ofBootLoader = Proxy.newProxyInstance(null, new Class<?>[] {LongSupplier.class}, (_, _, _) -> 1L);
    int bootHash = ofBootLoader.getClass().hashCode();
    List<Object> reflected = List.of(io.dogear.image.Probe.class.getDeclaredMethods());
    Package described = first.getDefinedPackage("p");
    Module module = first.getUnnamedModule();
    try {
      Class.forName("p.Broken", true, first);
    } catch (ExceptionInInitializerError expected) {
      // The class stays broken.
    }
    arm();
    for (int round = 0; round < 2; round++) {
      for (var plugin : plugins) {
        log(plugin.apply(value -> stopInt(value)) + " " + places.get(plugin.getClass()));
      }
      log(make(Class.forName("p.Twin2")).apply(value -> stopInt(value)));
    }
    // Only its frame leads to this class.
    log(make(new ChildFirst("third").loadClass("p.Counter")).apply(value -> stopInt(value)));
    log(shape.isInstance(proxy) + " " + proxy + " " + isolated.getName() + " " + isolated.getParent());
    log((described == plugins.get(1).getClass().getPackage()) + " " + described.getImplementationVersion());
    Object[] hashed = {proxy.getClass(), hidden, first, lambda.getClass()};
    for (int i = 0; i < hashed.length; i++) {
      log("hash " + i + " " + (hashed[i].hashCode() == hashes[i]));
    }
    log(Proxy.isProxyClass(proxy.getClass()) + " " + (ofBootLoader.getClass().hashCode() == bootHash));
    log(Plugins.class.getDeclaredMethods().length + " " + plugins.get(1).getClass().getDeclaredMethods().length);
    log(reflected.contains(io.dogear.image.Probe.class.getDeclaredMethod("stop")) + " " + reflected.size());
    log((module == shape.getModule()) + " " + hidden.isHidden() + " " + hidden.getNestHost());
    log(classes.equals(plugins.get(0).getClass().getProtectionDomain().getCodeSource().getLocation()));
    log(first.loadClass("p.Part").desiredAssertionStatus() + " " + (isolated.getResource("p/Part.class") != null));
    try {
      Class.forName("p.Broken", true, first);
    } catch (NoClassDefFoundError e) {
      log(e.getMessage());
    }
  }
}

interface Shape {}

class Broken {
  static int value = Integer.parseInt("none");
}

class Part {
  static int made;
  final int number = ++made;
}

abstract class Base {
  static final List<String> EVENTS = new ArrayList<>(List.of("initialised"));
}

class Counter extends Base implements Function<IntUnaryOperator, String> {
  static int calls;
  private final Supplier<String> constant = constant();
  private Part part;

  static Supplier<String> constant() {
    return () -> Counter.class.getClassLoader().getName();
  }

  @Override
  public synchronized String apply(IntUnaryOperator stop) {
    EVENTS.add("call " + ++calls);
    IntSupplier captured = () -> stop.applyAsInt(calls);
    int sum = 10 * calls + captured.getAsInt();
    part = new Part();
    return constant.get() + " " + (constant == constant()) + " " + sum + " " + part.number + " " + EVENTS;
  }
}

class Secret implements Function<IntUnaryOperator, String> {
  static int calls;

  @Override
  public String apply(IntUnaryOperator stop) {
    int before = ++calls + stop.applyAsInt(1);
    try {
      return "secret " + before + " " + MethodHandles.classData(MethodHandles.lookup(), "_", int[].class)[0]++;
    } catch (IllegalAccessException e) {
      throw new AssertionError(e);
    }
  }
}

class Twin1 implements Function<IntUnaryOperator, String> {
  static int calls;

  @Override
  public String apply(IntUnaryOperator stop) {
    return getClass().getName() + " " + stop.applyAsInt(++calls);
  }
}
