package p;

import static io.dogear.image.Probe.*;

import java.lang.reflect.InvocationTargetException;
import java.util.concurrent.TimeUnit;
import java.util.function.*;

/** Stops below lambdas, method references, default methods, bridges and reflection. */
public class Indirect {
  interface Sleeper {
    void sleep(long time) throws InterruptedException;
  }

  interface Greeter<T> {
    T name();

    default String greet() {
      return prefix() + name() + stopInt(1);
    }

    private String prefix() {
      return (String) stopObject("hello ");
    }
  }

  static class Named implements Greeter<String> {
    final int size;

    public Named() {
      size = 4;
      stop();
    }

    @Override
    public String name() {
      return "n" + stopInt(size);
    }

    @Override
    public String greet() {
      stop();
      return Greeter.super.greet();
    }
  }

  static class Napper extends Thread {
    static void nap() throws InterruptedException {
      sleep(0, 1);
    }
  }

  static char letter() {
    return (char) stopInt('q');
  }

  static byte small() {
    return (byte) stopInt(-3);
  }

  public static boolean reflected(int x) {
    stop();
    if (x > 0) {
      stopAndThrow(new ArithmeticException("reflected"));
    }
    return true;
  }

  static void round() throws Exception {
    int[] counter = {0};
    IntUnaryOperator inner = x -> x + counter[0]++ + stopInt(2);
    IntFunction<Runnable> outer = x -> () -> { log(inner.applyAsInt(x) + stopInt(1)); trace(); };
    outer.apply(5).run();
    LongSupplier widened = Indirect::letter;
    Supplier<Object> boxed = Indirect::small;
    Runnable dropped = Indirect::letter;
    IntToDoubleFunction direct = mpi.ProbeApi::stopInt;
    DoubleSupplier chained = widened::getAsLong;
    log(widened.getAsLong() + " " + boxed.get().getClass() + direct.applyAsDouble(7));
    dropped.run();
    log("" + chained.getAsDouble());
    Greeter<String> greeter = Named.class.getConstructor().newInstance();
    log(greeter.greet());
    for (int x = 0; x < 2; x++) {
      try {
        log(Indirect.class.getMethod("reflected", int.class).invoke(null, x));
      } catch (InvocationTargetException e) {
        log(e.getCause());
      }
    }
    log(mpi.ProbeApi.class.getMethod("stopLong", long.class).invoke(null, 8L));
  }

  public static void main(String[] args) throws Exception {
    for (int left = warmUpRounds(); left > 0; left--) {
      round();
    }
    arm();
    round();
    Sleeper plain = Thread::sleep;
    Sleeper bound = TimeUnit.NANOSECONDS::sleep;
    plain.sleep(0);
    bound.sleep(1);
    plain.sleep(0);
    Napper.nap();
    log(String.join(",", args));
  }
}
