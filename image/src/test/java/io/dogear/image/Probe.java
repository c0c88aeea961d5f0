package io.dogear.image;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.image.jdk.hotspot.LiveFrame;
import io.dogear.messaging.call.Call;
import io.dogear.messaging.call.CurrentRank;
import io.dogear.messaging.call.Rank;
import io.dogear.messaging.engine.Engine;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;

/**
 * What test programs call in place of MPI. Each stop waits as an MPI call does and gives back its
 * argument. Until {@link #arm}, nothing waits or is logged, so a program can warm itself up.
 */
public final class Probe {
  private static final List<String> LOG = new ArrayList<>();
  private static boolean armed;

  private Probe() {}

  /** Readies for another run, and gives the list that it will log to. */
  public static List<String> reset(boolean resumed) {
    armed = resumed;
    LOG.clear();
    return LOG;
  }

  public static int warmUpRounds() {
    return Integer.getInteger("rounds", 0);
  }

  public static void arm() {
    armed = true;
  }

  public static void log(Object value) {
    if (armed) {
      LOG.add(String.valueOf(value));
    }
  }

  public static void log(long value) {
    if (armed) {
      LOG.add(Long.toString(value));
    }
  }

  /** Logs the program's part of the stack trace. */
  public static void trace() {
    if (armed) {
      for (StackTraceElement frame : new Throwable().getStackTrace()) {
        if (frame.getClassName().startsWith("p.")) {
          LOG.add(frame.toString());
        }
      }
    }
  }

  public static long cpuNanos() {
    return ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
  }

  /** If asked to, logs a name, whether the caller is compiled, and the CPU time since a start. */
  public static void report(String name, boolean now, long startNanos) {
    if (now) {
      long nanos = cpuNanos() - startNanos;
      var caller = LiveFrame.WALKER.walk(frames -> frames.skip(1).findFirst().orElseThrow());
      LOG.add(name + " " + new LiveFrame(caller).isCompiled() + " " + nanos);
    }
  }

  public static void stop() {
    await(null, false);
  }

  public static int stopInt(int value) {
    return armed ? (Integer) await(value, false) : value;
  }

  public static long stopLong(long value) {
    return armed ? (Long) await(value, false) : value;
  }

  public static float stopFloat(float value) {
    return armed ? (Float) await(value, false) : value;
  }

  public static double stopDouble(double value) {
    return armed ? (Double) await(value, false) : value;
  }

  public static boolean stopFlag(boolean value) {
    return armed ? (Boolean) await(value, false) : value;
  }

  public static Object stopObject(Object value) {
    return await(value, false);
  }

  public static void stopAndThrow(RuntimeException failure) {
    await(failure, true);
  }

  private static Object await(Object value, boolean throwing) {
    Echo call = new Echo();
    call.value = value;
    call.throwing = throwing;
    if (!armed) {
      return call.finish();
    }
    Rank rank = CurrentRank.current();
    rank.enter();
    try {
      return rank.await(call);
    } finally {
      rank.exit();
    }
  }

  private static final class Echo implements Call {
    Object value;
    boolean throwing;

    @Override
    public String name() {
      return "stop";
    }

    @Override
    public boolean isDone(Engine engine) {
      return true;
    }

    @Override
    public Object finish() {
      if (throwing) {
        throw (RuntimeException) value;
      }
      return value;
    }

    @Override
    public void saveRecord(RecordWriter out) {
      out.writeReference(value, "value");
      out.writeBoolean(throwing);
    }

    @Override
    public void loadRecord(RecordReader in) {
      value = in.readReference();
      throwing = in.readBoolean();
    }
  }
}
