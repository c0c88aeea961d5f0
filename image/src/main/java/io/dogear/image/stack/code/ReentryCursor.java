package io.dogear.image.stack.code;

import java.lang.invoke.MethodHandle;
import org.jspecify.annotations.Nullable;

/**
 * All that the copies of methods call: a cursor over the saved frames, outermost first, and the
 * conversions of what one frame returns to the next.
 */
public abstract class ReentryCursor {
  /** How the copy of a constructor ends when the verifier would not let it return. */
  public static final class Constructed extends Error {
    private Constructed() {
      super(null, null, false, false);
    }
  }

  /** The bits of the current frame's primitive at a position. */
  public abstract long longAt(int position);

  /** The current frame's reference at a position. */
  public abstract @Nullable Object objectAt(int position);

  /** Moves to the next frame, and gives what runs it, of type (Object, ReentryCursor)Object. */
  public abstract MethodHandle next();

  /** The object that the current frame constructs or is synchronized on. */
  public abstract @Nullable Object self();

  public final int intAt(int position) {
    return (int) longAt(position);
  }

  public final float floatAt(int position) {
    return Float.intBitsToFloat(intAt(position));
  }

  public final double doubleAt(int position) {
    return Double.longBitsToDouble(longAt(position));
  }

  /** What the copy of a constructor throws at its end. */
  public static Throwable constructed() {
    return new Constructed();
  }

  /** Boxes a result that the JVM holds as an int, by the letter of its descriptor. */
  public static Object box(int value, char type) {
    return switch (type) {
      case 'Z' -> (value & 1) != 0;
      case 'B' -> (byte) value;
      case 'C' -> (char) value;
      case 'S' -> (short) value;
      default -> value;
    };
  }

  public static Object box(long value) {
    return value;
  }

  public static Object box(float value) {
    return value;
  }

  public static Object box(double value) {
    return value;
  }

  /** Unboxes a result, and widens it as a method reference would. */
  public static int intOf(Object box) {
    return box instanceof Boolean flag ? (flag ? 1 : 0) : number(box).intValue();
  }

  /** Unboxes a result, and widens it as a method reference would. */
  public static long longOf(Object box) {
    return number(box).longValue();
  }

  /** Unboxes a result, and widens it as a method reference would. */
  public static float floatOf(Object box) {
    return number(box).floatValue();
  }

  /** Unboxes a result, and widens it as a method reference would. */
  public static double doubleOf(Object box) {
    return number(box).doubleValue();
  }

  private static Number number(Object box) {
    return box instanceof Character letter ? Integer.valueOf(letter) : (Number) box;
  }
}
