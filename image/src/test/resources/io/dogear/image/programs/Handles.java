package p;

import static io.dogear.image.Probe.*;
import static java.lang.invoke.MethodHandles.*;
import static java.lang.invoke.MethodType.methodType;

import java.io.IOException;
import java.lang.invoke.*;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.*;

/** Adapted method handles in the heap, and frames that wait inside them. */
public class Handles {
  static final Lookup LOOKUP = lookup();
  static final SwitchPoint VALID = new SwitchPoint();
  static final SwitchPoint BROKEN = new SwitchPoint();
  static int counter;
  long total;

  interface Greeter {
    default String greet(int times) {
      return "hello".repeat(stopInt(times));
    }
  }

  static class Site extends MutableCallSite {
    int relinks;

    Site(MethodHandle target) {
      super(target);
    }
  }

  static class Late {
    static int value = stopless();

    static int get() {
      return value;
    }
  }

  static int stopless() {
    log("initialised");
    return 5;
  }

  static int twice(int value) {
    return 2 * stopInt(value);
  }

  static boolean isOdd(int value) {
    return stopFlag(value % 2 == 1);
  }

  static int fail(int value) throws IOException {
    throw new IOException("failed at " + stopInt(value));
  }

  static int recover(IOException failure, int value) {
    log(failure.getMessage());
    return stopInt(-value);
  }

  static int cleanUp(Throwable failure, int result, int value) {
    log("cleaned up after " + failure + " " + result + " " + value);
    return result + 1;
  }

  static String describe(long first, double second, Object... rest) {
    return first + " " + second + " " + Arrays.toString(rest);
  }

  static MethodHandle own(String name) {
    for (var method : Handles.class.getDeclaredMethods()) {
      if (method.getName().equals(name) && !method.isSynthetic()) {
        try {
          return LOOKUP.unreflect(method);
        } catch (IllegalAccessException e) {
          throw new AssertionError(e);
        }
      }
    }
    throw new AssertionError(name);
  }

  public static void main(String[] args) throws Throwable {
    MethodHandle twice = own("twice");
    MethodHandle negate = LOOKUP.findStatic(Math.class, "negateExact", methodType(int.class, int.class));
    Site site = new Site(twice);
    Handles holder = new Handles();
    List<MethodHandle> handles =
        List.of(
            twice.asType(methodType(double.class, Integer.class)),
            filterReturnValue(twice, insertArguments(own("describe").asFixedArity(), 1, 0.5, new Object[] {"a"})
                .asType(methodType(String.class, int.class))),
            filterArguments(twice, 0, twice),
            guardWithTest(own("isOdd"), twice, negate),
            catchException(own("fail"), IOException.class, own("recover")),
            tryFinally(twice, own("cleanUp")),
            tryFinally(own("fail"), own("cleanUp")),
            VALID.guardWithTest(twice, negate),
            BROKEN.guardWithTest(twice, negate),
            site.dynamicInvoker(),
            tableSwitch(negate, negate, negate, negate, twice),
            countedLoop(identity(int.class), identity(int.class), dropArguments(negate, 1, int.class, int.class)),
            insertArguments(own("describe").asCollector(Object[].class, 1), 0, 1L << 40, 0.25),
            foldArguments(
                dropArguments(LOOKUP.findGetter(Handles.class, "total", long.class).bindTo(holder), 0, long.class),
                LOOKUP.findSetter(Handles.class, "total", long.class).bindTo(holder)),
            filterReturnValue(
                LOOKUP.findStaticSetter(Handles.class, "counter", int.class),
                LOOKUP.findStaticGetter(Handles.class, "counter", int.class)),
            filterReturnValue(
                LOOKUP.findConstructor(ArrayList.class, methodType(void.class, int.class)).asType(methodType(Object.class, int.class)),
                LOOKUP.findVirtual(Object.class, "toString", methodType(String.class))),
            dropArguments(LOOKUP.findSpecial(Object.class, "equals", methodType(boolean.class, Object.class), Handles.class).bindTo(holder).bindTo(holder), 0, int.class),
            arrayElementGetter(char[].class).bindTo("abcd".toCharArray()),
            arrayElementVarHandle(long[].class).toMethodHandle(VarHandle.AccessMode.GET_VOLATILE).bindTo(new long[] {1, 2, 3, 4}),
            dropArguments(LOOKUP.findStatic(Late.class, "get", methodType(int.class)), 0, int.class));
    MethodHandle canAccess =
        LOOKUP
            .findVirtual(java.lang.reflect.Field.class, "canAccess", methodType(boolean.class, Object.class))
            .bindTo(Handles.class.getDeclaredField("counter"));
    VarHandle second = insertCoordinates(arrayElementVarHandle(int[].class), 1, 1);
    SwitchPoint.invalidateAll(new SwitchPoint[] {BROKEN});
    arm();
    for (MethodHandle handle : handles) {
      try {
        log(handle.type() + " " + handle.invoke(3));
      } catch (IOException e) {
        log(e.getMessage());
      }
    }
    log(VALID.hasBeenInvalidated() + " " + BROKEN.hasBeenInvalidated());
    SwitchPoint.invalidateAll(new SwitchPoint[] {VALID});
    site.setTarget(negate);
    log(handles.get(7).invoke(4) + " " + handles.get(9).invoke(4) + " " + ++site.relinks);
    log(filterReturnValue(handles.get(0), own("describe").asFixedArity().asCollector(Object[].class, 0)
            .asSpreader(0, long[].class, 1).bindTo(new long[] {6})).invokeWithArguments(5));
    var doubled = MethodHandleProxies.asInterfaceInstance(java.util.function.IntToLongFunction.class, twice);
    var failing = MethodHandleProxies.asInterfaceInstance(java.util.function.IntConsumer.class, own("fail"));
    log(doubled.applyAsLong(6) + " " + doubled.applyAsLong(7));
    try {
      failing.accept(8);
    } catch (RuntimeException e) {
      log(e + " " + e.getCause() + " " + MethodHandleProxies.wrapperInstanceTarget(doubled).equals(twice));
    }
    log(canAccess.invoke((Object) null));
    log(second.get(new int[] {7, 8}) + " " + LOOKUP.lookupModes());
    InvocationHandler handler = (proxy, method, arguments) -> InvocationHandler.invokeDefault(proxy, method, arguments);
    log(((Greeter) Proxy.newProxyInstance(Handles.class.getClassLoader(), new Class<?>[] {Greeter.class}, handler)).greet(2));
  }
}
