package p;

import static io.dogear.image.Probe.*;

/** Stops in constructors: before, in and after super(...), of classes of every kind. */
public class Constructors {
  abstract static class Root {
    final int id;

    Root(int id) {
      this.id = stopInt(id) + 1;
      hook();
      trace();
    }

    abstract void hook();
  }

  static class Middle extends Root {
    final long mark = stopLong(77);

    Middle(int id) {
      this(stopInt(id) * 2, "text");
      stop();
    }

    private Middle(int id, String text) {
      super(id + stopInt(text.length()));
    }

    @Override
    void hook() {
      log(mark + stopInt(5));
    }
  }

  static final class Early extends Middle {
    final double early;

    Early(int id) {
      early = id * 0.5;
      for (int i = 0; i < 2; i++) {
        id += stopInt(i);
      }
      super(id);
      try {
        synchronized (this) {
          stopAndThrow(new IllegalStateException("inside"));
        }
      } catch (Throwable e) {
        log(e.getMessage() + early + Thread.holdsLock(this));
        if (id > 0) {
          return;
        }
      } finally {
        trace();
      }
      log("not reached");
    }
  }

  static final class Listed extends java.util.ArrayList<String> {
    Listed() {
      super(stopInt(2));
      add("a");
      add((String) stopObject("b"));
    }
  }

  /** Never uses this again, so a compiled frame forgets it. */
  static final class Forgetful {
    int value = 9;

    Forgetful() {
      stop();
    }
  }

  record Pair(int left, Object right) {
    Pair {
      left += stopInt(1);
    }
  }

  class Inner {
    final int sum = field + stopInt(3);
  }

  int field = 40;

  static void round() {
    Early early = new Early(3);
    log(early.id + " " + early.mark + " " + early.early);
    log(new Listed());
    log(new Forgetful().value);
    java.util.function.Supplier<Forgetful> maker = Forgetful::new;
    log(maker.get().value);
    log(new Pair(1, new Pair(stopInt(2), new StringBuilder((String) stopObject("s")))));
    log(new Constructors().new Inner().sum);
    int captured = 6;
    new Middle(1) {
      @Override
      void hook() {
        log(captured + stopInt(1));
      }
    };
  }

  public static void main(String[] args) {
    for (int left = warmUpRounds(); left > 0; left--) {
      round();
    }
    arm();
    round();
    log(java.lang.reflect.Modifier.toString(Root.class.getDeclaredFields()[0].getModifiers()));
  }
}
