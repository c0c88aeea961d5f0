package io.dogear.itests.state;

import java.io.BufferedReader;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import mpi.MPI;
import org.crac.CheckpointException;
import org.crac.Core;

/**
 * Ignores a signal, and prints after two barriers whether it is still ignored. Then it prints what
 * a checkpoint says to a daemon, and to a C function that it has linked by reflection.
 */
public final class ProcessSettings {
  private ProcessSettings() {}

  public static void main(String[] args) throws Exception {
    MPI.Init(args);
    setAction("SIG_IGN");
    MPI.COMM_WORLD.barrier();
    MPI.COMM_WORLD.barrier();
    System.out.println("signal: " + setAction("SIG_DFL"));
    daemon();
    attempt("ended");
    link();
    attempt("downcall");
    MPI.Finalize();
  }

  private static String setAction(String name) throws Exception {
    Class<?> type = Class.forName("sun.misc.Signal");
    Class<?> handler = Class.forName("sun.misc.SignalHandler");
    Object signal = type.getConstructor(String.class).newInstance("ALRM");
    Object old =
        type.getMethod("handle", type, handler)
            .invoke(null, signal, handler.getField(name).get(null));
    return old.equals(handler.getField("SIG_IGN").get(null)) ? "ignored" : "not ignored";
  }

  private static void daemon() throws Exception {
    long pid = startDaemon();
    attempt("daemon");
    ProcessHandle.of(pid).orElseThrow().destroyForcibly();
    while (ProcessHandle.of(pid).flatMap(process -> process.info().command()).isPresent()) {
      Thread.sleep(10);
    }
  }

  private static long startDaemon() throws Exception {
    Process shell = new ProcessBuilder("sh", "-c", "sleep 600 >/dev/null 2>&1 & echo $!").start();
    try (BufferedReader out = shell.inputReader()) {
      long pid = Long.parseLong(out.readLine());
      shell.waitFor();
      return pid;
    }
  }

  private static void link() throws Exception {
    Linker linker = Linker.nativeLinker();
    Linker.class
        .getMethod(
            "downcallHandle", MemorySegment.class, FunctionDescriptor.class, Linker.Option[].class)
        .invoke(
            linker,
            linker.defaultLookup().findOrThrow("lrand48"),
            FunctionDescriptor.of(ValueLayout.JAVA_LONG),
            new Linker.Option[0]);
  }

  private static void attempt(String label) throws Exception {
    try {
      Core.checkpointRestore();
      System.out.println(label + ": saved");
    } catch (CheckpointException e) {
      System.out.println(label + ": " + e.getSuppressed()[0].getMessage());
    }
  }
}
