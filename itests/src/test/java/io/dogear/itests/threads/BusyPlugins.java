package io.dogear.itests.threads;

import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import mpi.MPI;

/** Threads that compute and wait in the classes of plug-ins, each of which has its own loader. */
public final class BusyPlugins {
  private BusyPlugins() {}

  /** Uses only the JDK, since one of its loaders sees nothing else. */
  public static final class Plugin extends Thread implements Function<BooleanSupplier, String> {
    private static final Object LOCK = new Object();
    private static long rounds;
    private static boolean finished;
    private BooleanSupplier isOver;
    private long sum;

    @Override
    public String apply(BooleanSupplier end) {
      isOver = end;
      setContextClassLoader(Plugin.class.getClassLoader());
      start();
      synchronized (LOCK) {
        while (!finished) {
          try {
            LOCK.wait();
          } catch (InterruptedException e) {
            throw new IllegalStateException(e);
          }
        }
      }
      return getName() + ": " + (sum == rounds * 499_500);
    }

    @Override
    public void run() {
      long local = 0;
      do {
        for (int i = 0; i < 1000; i++) {
          local += i;
        }
        rounds++;
        if (rounds % 100 == 0) {
          pause();
        }
      } while (!isOver.getAsBoolean());
      sum = local;
      setName(getContextClassLoader().getName());
      synchronized (LOCK) {
        finished = true;
        LOCK.notifyAll();
      }
    }

    private static void pause() {
      try {
        sleep(1);
      } catch (InterruptedException e) {
        throw new IllegalStateException(e);
      }
    }
  }

  private static final class ChildFirst extends ClassLoader {
    ChildFirst() {
      super("child first", BusyPlugins.class.getClassLoader());
    }

    Class<?> define(String name) throws IOException {
      try (InputStream in = getResourceAsStream(name.replace('.', '/') + ".class")) {
        byte[] bytes = in.readAllBytes();
        return defineClass(name, bytes, 0, bytes.length);
      }
    }
  }

  @SuppressWarnings("unchecked")
  public static void main(String[] args) throws Exception {
    MPI.Init(args);
    String name = BusyPlugins.class.getName() + "$Plugin";
    URL classes = BusyPlugins.class.getProtectionDomain().getCodeSource().getLocation();
    try (URLClassLoader isolated = new URLClassLoader("isolated", new URL[] {classes}, null)) {
      List<Class<?>> types = List.of(isolated.loadClass(name), new ChildFirst().define(name));
      String[] results = new String[types.size()];
      Thread[] callers = new Thread[types.size()];
      for (int i = 0; i < callers.length; i++) {
        int index = i;
        var plugin =
            (Function<BooleanSupplier, String>) types.get(i).getConstructor().newInstance();
        boolean[] arrived = {false};
        BooleanSupplier isOver =
            () -> {
              if (!arrived[0]) {
                arrived[0] = true;
                Intermission.arrive();
              }
              return Intermission.isOver();
            };
        callers[i] = Thread.ofPlatform().start(() -> results[index] = plugin.apply(isOver));
      }
      Intermission.run(callers.length);
      for (Thread caller : callers) {
        caller.join();
      }
      System.out.println(List.of(results));
    }
    MPI.Finalize();
  }
}
