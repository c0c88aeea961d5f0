package p;

import static io.dogear.image.Probe.*;
import static java.lang.invoke.MethodType.methodType;

import java.io.IOException;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;

public class Relays {
  public interface Source {
    int next(int from) throws IOException;
  }

  interface Step {
    Object run() throws Throwable;
  }

  public static class Counter implements Source {
    @Override
    public int next(int from) throws IOException {
      stop();
      if (from < 0) {
        throw new IOException();
      }
      return from + 1;
    }
  }

  Relays() {
    stop();
  }

  @Override
  public String toString() {
    return "made";
  }

  static void nothing() {
    stop();
  }

  static String shout(String text) {
    stop();
    return text + "!";
  }

  static <T> T proxy(Class<T> type, InvocationHandler handler) {
    return type.cast(
        Proxy.newProxyInstance(Relays.class.getClassLoader(), new Class<?>[] {type}, handler));
  }

  static MethodHandle handle(String name, Class<?> result, Class<?>... parameters)
      throws Exception {
    return MethodHandles.lookup().findStatic(Relays.class, name, methodType(result, parameters));
  }

  static MethodHandle next() throws Exception {
    return MethodHandles.lookup()
        .findVirtual(Source.class, "next", methodType(int.class, int.class));
  }

  static void show(Step step) {
    String shown;
    try {
      shown = String.valueOf(step.run());
    } catch (Throwable thrown) {
      shown = thrown.getClass().getSimpleName();
      for (Throwable cause = thrown.getCause(); cause != null; cause = cause.getCause()) {
        shown += " < " + cause.getClass().getSimpleName();
      }
    }
    log(shown);
  }

  public static void main(String[] args) {
    arm();
    Source counter = new Counter();
    Source forwarding = proxy(Source.class, (_, method, all) -> method.invoke(counter, all));
    show(() -> forwarding.next(6));
    show(() -> proxy(Source.class, (_, _, _) -> counter.next(-1)).next(0));
    show(() -> forwarding.next(-1));
    show(() -> proxy(Source.class, (_, _, _) -> (long) counter.next(1)).next(0));
    show(() -> proxy(Source.class, (_, _, _) -> stopObject(null)).next(0));
    for (int from : new int[] {-1, 1}) {
      Runnable task = proxy(Runnable.class, (_, _, _) -> counter.next(from));
      show(() -> Runnable.class.getMethod("run").invoke(task));
    }
    show(() -> (int) next().invokeExact(counter, 7));
    show(() -> (int) next().bindTo(forwarding).invokeExact(8));
    show(() -> (int) MethodHandles.insertArguments(next(), 1, 9).invoke((Object) counter));
    show(() -> handle("nothing", void.class).invoke());
    show(() -> handle("shout", String.class, String.class).invokeWithArguments("text"));
    show(() -> (int) next().invokeExact(counter, -1));
    show(() -> MethodHandles.lookup().findConstructor(Relays.class, methodType(void.class)).invoke());
  }
}
