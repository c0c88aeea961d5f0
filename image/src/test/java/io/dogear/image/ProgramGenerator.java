package io.dogear.image;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/**
 * Writes a random program that stops in the middle of all kinds of statement and expression, and
 * logs all that it computes. A method calls only later ones, so it ends.
 */
final class ProgramGenerator {
  private static final int METHODS = 4;
  private static final String PRELUDE =
      """
      package p;
      import static io.dogear.image.Probe.*;
      public class NAME {
        static long total = 1;
        static final long[] TABLE = new long[4];
        static final Object LOCK = new Object();
        static final RuntimeException OOPS = new Oops();
        static class Oops extends RuntimeException {
          public Throwable fillInStackTrace() { return this; }
        }
        interface Op { long apply(long x); }
        static long call(Op op, long x) { return op.apply(x); }
        static long mix(int a, long b, float c, double d, Cell e, long f) {
          return a * 3 + b * 5 + (long) (c * 7) + (long) (d * 11) + e.value + f;
        }
        static class Cell {
          long value;
          Cell(long value) { this.value = value; }
        }
        static class Base extends Cell {
          final long first;
          Base(long a) { super(a); first = a ^ stopInt((int) a); }
        }
        static class Derived extends Base {
          final long second;
          Derived(double d, long a) { super(stopLong(a) + 1); second = first + (long) d; value += second; }
        }
        public static void main(String[] args) {
          for (int left = warmUpRounds(); left >= 0; left--) {
            total = 1;
            java.util.Arrays.fill(TABLE, 0);
            if (left == 0) arm();
            try { log(new NAME().m0(3, 4L) + stopInt(1)); } catch (Oops e) { log("thrown"); }
            log(total + TABLE[0] + 3 * TABLE[1] + 5 * TABLE[2] + 7 * TABLE[3]);
          }
        }
      """;

  private final Random random;
  private final int release;
  private final StringBuilder out = new StringBuilder();
  private final List<String> numbers = new ArrayList<>();
  private int method;
  private int names;
  private int callsLeft;

  private ProgramGenerator(long seed, int release) {
    this.random = new Random(seed * 0x9E3779B97F4A7C15L);
    this.release = release;
  }

  static String generate(String name, long seed, int release) {
    ProgramGenerator generator = new ProgramGenerator(seed, release);
    for (; generator.method < METHODS; generator.method++) {
      generator.method();
    }
    return PRELUDE.replace("NAME", name) + generator.out + "}\n";
  }

  private void method() {
    numbers.clear();
    numbers.addAll(List.of("i", "j", "total", "cell.value", "pair[1]"));
    callsLeft = 1;
    out.append(random.nextInt(3) == 0 ? "synchronized " : "");
    out.append("long m%d(int i, long j) {%n".formatted(method));
    out.append("Cell cell = new Cell(j); long[] pair = {i, j}; Integer box = i + 1000;\n");
    statements(2);
    callsLeft = 1;
    out.append("return box + %s + %s;%n}%n".formatted(expression(2), nextMethod(0)));
  }

  private void statements(int depth) {
    int known = numbers.size();
    for (int left = 1 + random.nextInt(2); left > 0; left--) {
      statement(depth);
    }
    while (numbers.size() > known) {
      out.append("log((long) (%s * 16));%n".formatted(numbers.removeLast()));
    }
  }

  private void block(String before, int depth, String after) {
    out.append(before).append(" {\n");
    statements(depth - 1);
    out.append(after).append("}\n");
  }

  private void statement(int depth) {
    String name = "v" + names++;
    switch (random.nextInt(depth == 0 ? 4 : 11)) {
      case 0, 1 -> {
        String type = pick("int", "long", "float", "double", "byte", "char", "short");
        out.append("%s %s = (%s) %s;%n".formatted(type, name, type, expression(2)));
        numbers.add(name);
      }
      case 2 ->
          out.append(
              "%s += %s;%n"
                  .formatted(
                      pick("total", "cell.value", "TABLE[i & 3]", "pair[1]"), expression(2)));
      case 3 -> out.append("stop(); trace(); log(Thread.holdsLock(LOCK) ? box : 0);\n");
      case 4 -> block("for (int %1$s = 0; %1$s < 2; %1$s++)".formatted(name), depth, "");
      case 5, 6 -> {
        String lock = pick("LOCK", "this", "cell", "pair");
        block("synchronized (" + lock + ")", depth, lock.equals("LOCK") ? "LOCK.notify();" : "");
      }
      case 7 -> {
        block("try", depth, "if ((total & 1) == 1) stopAndThrow(OOPS);");
        block("catch (Oops " + name + ")", depth, "log(" + name + " == OOPS ? 1 : 0);");
      }
      case 8 -> {
        block("try", depth, pick("", "if ((i + total) % 3 == 0) return " + expression(1) + ";"));
        block("finally", depth, "");
      }
      case 9 -> {
        block("if (stopFlag((" + expression(1) + " & 1) == 0))", depth, "");
        block("else", depth, "");
      }
      default -> {
        block("switch ((int) " + expression(1) + " & 1) { case 0:", depth, "");
        block("default:", depth, "}");
      }
    }
  }

  private String expression(int depth) {
    if (depth == 0) {
      return "(long) " + numbers.get(random.nextInt(numbers.size()));
    }
    String a = expression(depth - 1);
    String b = expression(depth - 1);
    return switch (random.nextInt(release >= 14 ? 13 : release >= 8 ? 12 : 10)) {
      case 0 -> "(%s * 31 + stopLong(%s))".formatted(a, b);
      case 1 -> "(long) ((int) %s - stopInt((int) %s))".formatted(a, b);
      case 2 -> "(long) (0.5 * %s + stopDouble(%s) - stopFloat(1.5f))".formatted(a, b);
      case 3 -> "mix(i, %s, 2.5f, j * 0.25, new Cell(i), stopLong(%s))".formatted(a, b);
      case 4 -> "new Cell(new Cell(%s).value + new Cell(stopLong(%s)).value).value".formatted(a, b);
      case 5 -> "new Derived(j, %s).value".formatted(a);
      case 6 -> "(i > 2 ? %s : %s)".formatted(a, b);
      case 7 -> "(%s ^ %s)".formatted(a, nextMethod(depth - 1));
      case 8 -> "(long) (\"<\" + %s + stopObject(\"s\") + j).hashCode()".formatted(a);
      case 9 -> "new long[] {%s, stopLong(%s), i}[i & 1]".formatted(a, b);
      case 10 -> "call(x%1$d -> x%1$d + cell.value + stopLong(j), %2$s)".formatted(names++, a);
      case 11 -> "call(mpi.ProbeApi::stopLong, %s)".formatted(a);
      default -> "new Cell(switch (i & 1) { case 0 -> %s; default -> %s; }).value".formatted(a, b);
    };
  }

  private String nextMethod(int depth) {
    return method + 1 < METHODS && callsLeft-- > 0 && (depth == 0 || random.nextBoolean())
        ? "m%d(i + 1, %s)".formatted(method + 1, expression(depth))
        : "j";
  }

  private String pick(String... choices) {
    return choices[random.nextInt(choices.length)];
  }
}
