package io.dogear.compatibility.cases;

import static net.bytebuddy.matcher.ElementMatchers.named;

import io.dogear.compatibility.Library;
import java.lang.invoke.MethodHandles;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import mpi.MPI;
import net.bytebuddy.ByteBuddy;
import net.bytebuddy.dynamic.loading.ClassLoadingStrategy;
import net.bytebuddy.implementation.MethodDelegation;
import net.bytebuddy.implementation.bind.annotation.SuperCall;

@Library(
    name = "Byte Buddy",
    use = "Subclasses with interceptors, in loaders of their own and in the program's",
    jars = "byte-buddy",
    at = {"0:4", "0:8"})
public final class ByteBuddyCase {
  /** What the generated classes extend. */
  public static class Model {
    private int steps;

    public int step() throws Exception {
      MPI.COMM_WORLD.barrier();
      return ++steps;
    }
  }

  /** Adds up what a model's steps return. */
  public static class Total {
    private int sum;

    public int intercept(@SuperCall Callable<Integer> step) throws Exception {
      sum += step.call();
      return sum;
    }
  }

  public static void main(String[] args) throws Exception {
    MPI.Init(args);
    List<ClassLoadingStrategy<? super ClassLoader>> strategies =
        List.of(
            ClassLoadingStrategy.Default.WRAPPER,
            ClassLoadingStrategy.UsingLookup.of(MethodHandles.lookup()),
            ClassLoadingStrategy.Default.CHILD_FIRST,
            ClassLoadingStrategy.UsingLookup.of(MethodHandles.lookup()));
    List<Model> models = new ArrayList<>();
    for (var strategy : strategies) {
      models.add(
          new ByteBuddy()
              .subclass(Model.class)
              .method(named("step"))
              .intercept(MethodDelegation.to(new Total()))
              .make()
              .load(Model.class.getClassLoader(), strategy)
              .getLoaded()
              .getConstructor()
              .newInstance());
      for (Model model : models) {
        System.out.println(model.step());
      }
    }
    MPI.Finalize();
  }
}
