package p;

import static io.dogear.image.Probe.*;

/** Stops in deep recursion, in handlers, under locks, and beside dead values that can't be saved. */
public class Control {
  record Resource(String name) implements AutoCloseable {
    @Override
    public void close() {
      stopAndThrow(new IllegalStateException(name));
    }
  }

  sealed interface Shape {}

  record Square(int side) implements Shape {}

  record Circle(double radius) implements Shape {}

  static long deep(int n, double carried) {
    if (n == 0) {
      return stopLong(1);
    }
    return n % 2 == 0 ? n + deep(n - 1, carried + 1) + (long) carried : 3 * deep(n - 1, carried);
  }

  static synchronized void onClass() {
    stop();
    log("" + Thread.holdsLock(Control.class));
  }

  synchronized void onInstance(Object other) {
    for (int i = 0; i < 2; i++) {
      synchronized (other) {
        synchronized (this) {
          stop();
          other.notifyAll();
        }
        stop();
      }
      log("" + Thread.holdsLock(other));
    }
    stop();
  }

  static double area(Shape shape) {
    return switch (shape) {
      case Square(int side) when stopFlag(side > 1) -> side * stopInt(side);
      case Square _ -> 0;
      case Circle circle -> circle.radius() * stopDouble(3);
    };
  }

  /** The compiler moves the operands to locals, the unconstructed square among them. */
  static int spilled(int side, Object lock) {
    return new Square(
            switch (side) {
              default -> {
                try {
                  synchronized (lock) {
                    yield stopInt(side);
                  }
                } finally {
                  stop();
                }
              }
            })
        .side();
  }

  static void round() {
    log(spilled(6, new Object()));
    try (Resource _ = new Resource("outer"); Resource _ = new Resource("inner")) {
      stopAndThrow(new ArithmeticException("body"));
    } catch (ArithmeticException | IllegalStateException e) {
      log(e.getMessage() + stopInt(e.getSuppressed().length) + e.getSuppressed()[1]);
    }
    onClass();
    Control control = new Control();
    control.onInstance(new Object());
    log(Thread.holdsLock(control) + " " + Thread.holdsLock(Control.class));
    log("" + (area(new Square(2)) + area(new Circle(1.5))));
    float odd = Float.intBitsToFloat(0x7fc01234);
    double negativeZero = -0.0;
    long wide = Long.MIN_VALUE + 5;
    Object nothing = null;
    int[][] grid = {{1}, {2, 3}};
    grid[1][stopInt(1)] += stopInt(4);
    log(Float.floatToRawIntBits(odd) + " " + negativeZero + wide + nothing + grid[1][1]);
  }

  public static void main(String[] args) {
    for (int left = warmUpRounds(); left > 0; left--) {
      round();
      deep(5, 0);
    }
    java.util.zip.Deflater dead = new java.util.zip.Deflater();
    dead.end();
    arm();
    log(deep(5000, 0.5));
    round();
  }
}
