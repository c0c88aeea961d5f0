package io.dogear.image.jdk.statics;

import io.dogear.base.jdk.JdkInternals;
import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.base.record.Stateful;
import java.io.InputStream;
import java.io.PrintStream;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.TimeZone;
import java.util.concurrent.atomic.AtomicLong;

/** The JVM-wide values that a program can set, or advance. */
public final class JvmDefaults implements Stateful {
  private static final List<String> SHARED_GENERATORS =
      List.of(
          "java.lang.Math$RandomNumberGeneratorHolder",
          "java.lang.StrictMath$RandomNumberGeneratorHolder");

  private final Thread main;

  /** For the program whose {@code main} runs, or has run, on this thread. */
  public JvmDefaults(Thread main) {
    this.main = main;
  }

  @Override
  public String recordKind() {
    return "jvm-defaults/1";
  }

  @Override
  public void saveRecord(RecordWriter out) {
    out.writeReference(main, "the main thread");
    out.writeReference(System.in, "System.in");
    out.writeReference(System.out, "System.out");
    out.writeReference(System.err, "System.err");
    out.writeReference(Locale.getDefault(), "Locale.getDefault()");
    out.writeReference(Locale.getDefault(Locale.Category.DISPLAY), "Locale.getDefault(DISPLAY)");
    out.writeReference(Locale.getDefault(Locale.Category.FORMAT), "Locale.getDefault(FORMAT)");
    // Null until it is first used, and the time zone database is slow to load.
    out.writeReference(
        JdkInternals.get(TimeZone.class, "defaultTimeZone"), "TimeZone.getDefault()");
    Object handler = Thread.getDefaultUncaughtExceptionHandler();
    boolean programs = handler != null && !JdkInternals.isDogears(handler.getClass());
    out.writeReference(programs ? handler : null, "Thread.getDefaultUncaughtExceptionHandler()");
    for (String holder : SHARED_GENERATORS) {
      out.writeLong(seed(holder).get());
    }
  }

  @Override
  public void loadRecord(RecordReader in) {
    in.read(Thread.class);
    System.setIn(in.readNullable(InputStream.class));
    System.setOut(in.readNullable(PrintStream.class));
    System.setErr(in.readNullable(PrintStream.class));
    Locale.setDefault(in.read(Locale.class));
    Locale.setDefault(Locale.Category.DISPLAY, in.read(Locale.class));
    Locale.setDefault(Locale.Category.FORMAT, in.read(Locale.class));
    // The setter would call clone(), which may be the program's code.
    JdkInternals.set(TimeZone.class, "defaultTimeZone", in.readNullable(TimeZone.class));
    Thread.UncaughtExceptionHandler handler =
        in.readNullable(Thread.UncaughtExceptionHandler.class);
    if (handler != null) {
      Thread.setDefaultUncaughtExceptionHandler(handler);
    }
    for (String holder : SHARED_GENERATORS) {
      seed(holder).set(in.readLong());
    }
  }

  private static AtomicLong seed(String holder) {
    Random generator =
        JdkInternals.get(JdkInternals.type(holder), "randomNumberGenerator", Random.class);
    return JdkInternals.get(generator, "seed", AtomicLong.class);
  }
}
