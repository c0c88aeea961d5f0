package p;

import static io.dogear.image.Probe.*;

/**
 * Hot loops in the very frames that are resumed. Each stops once, early, and at its end logs its
 * name, whether its frame is compiled, and the CPU time of its second half.
 */
public class Kernels {
  static final double[] A = new double[2048];
  static final double[] B = new double[2048];
  static final Object LOCK = new Object();
  static final int STEPS = Integer.getInteger("steps", 200);

  final double result;

  static void staticFinalArrays() {
    long start = 0;
    for (int step = 0; step < STEPS; step++) {
      if (step == 1) stop();
      if (step == STEPS / 2) start = cpuNanos();
      for (int i = 1; i < A.length - 1; i++) B[i] = 0.25 * (A[i - 1] + A[i + 1]) + 1;
      for (int i = 1; i < A.length - 1; i++) A[i] = 0.25 * (B[i - 1] + B[i + 1]) + 1;
      report("staticFinalArrays", step == STEPS - 1, start);
    }
  }

  static synchronized void underLocks(double[] a, double[] b) {
    long start = 0;
    synchronized (LOCK) {
      for (int step = 0; step < STEPS; step++) {
        synchronized (a) {
          if (step == 1) stop();
          if (step == STEPS / 2) start = cpuNanos();
          for (int i = 1; i < a.length - 1; i++) b[i] = 0.25 * (a[i - 1] + a[i + 1]) + 1;
          for (int i = 1; i < a.length - 1; i++) a[i] = 0.25 * (b[i - 1] + b[i + 1]) + 1;
          report("underLocks", step == STEPS - 1, start);
        }
      }
    }
  }

  Kernels(int size) {
    long start = 0;
    long hash = 1;
    for (int step = 0; step < STEPS; step++) {
      hash += new Long(step == 1 ? stopLong(hash) : hash);
      if (step == STEPS / 2) start = cpuNanos();
      for (int i = 0; i < size; i++) hash = hash * 31 + i;
      report("inConstructor", step == STEPS - 1, start);
    }
    result = hash;
  }

  public static void main(String[] args) {
    arm();
    staticFinalArrays();
    underLocks(new double[2048], new double[2048]);
    new Kernels(2048);
  }
}
