package p;

import static io.dogear.image.Probe.*;

/** Statics of every type come back, and each initialiser runs once in the whole job. */
public class Globals implements java.io.Serializable {
  enum Colour {
    RED,
    GREEN {
      @Override
      int shade() {
        return stopInt(2) + uses++;
      }
    };

    int uses;

    int shade() {
      return 0;
    }
  }

  interface Shared {
    StringBuilder TEXT = new StringBuilder(announce("interface"));
  }

  static class Late {
    static final String WHEN = announce("late");
  }

  static class Silent {
    static {
      announce("no fields");
    }

    static void touch() {}
  }

  static final int CONSTANT = 5;
  static final long STAMP = announce("main").length();
  static final double[] TABLE = new double[3];
  static final Globals SELF = new Globals();
  static boolean flag;
  static byte tiny;
  static char letter;
  static short small;
  static int number;
  static float real;
  static long wide;
  static double precise;
  static Object alias = TABLE;

  static String announce(String what) {
    log("initialising " + what);
    return what;
  }

  public static void main(String[] args) {
    arm();
    for (int i = 1; i <= 3; i++) {
      flag = !flag;
      tiny -= 70;
      letter -= 3;
      small -= 20000;
      number += 1 << 30;
      real += 0.1f;
      wide -= 1L << 61;
      precise += 0.1;
      TABLE[i - 1] = i;
      stop();
      Silent.touch();
      switch (Colour.values()[i & 1]) {
        case RED -> log(Late.WHEN + Shared.TEXT.append(i));
        case GREEN -> log(Colour.valueOf("GREEN").shade());
      }
      log("" + flag + tiny + (int) letter + small + number + real + wide + precise + STAMP);
      log((alias == TABLE) + java.util.Arrays.toString(TABLE) + (SELF != null) + CONSTANT);
    }
    log(java.util.Arrays.toString(new Error().getStackTrace()));
    log(java.io.ObjectStreamClass.lookup(Globals.class).getSerialVersionUID());
  }
}
