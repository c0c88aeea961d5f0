package io.dogear.compatibility.cases;

import groovy.lang.Binding;
import groovy.lang.GroovyShell;
import io.dogear.compatibility.Library;
import mpi.MPI;

@Library(
    name = "GroovyShell",
    use =
        "Scripts that a Java program compiles as it runs, with their classes, statics and binding",
    jars = "groovy",
    at = {"0:2", "0:5"})
public final class GroovyShellCase {
  public static void main(String[] args) throws Exception {
    MPI.Init(args);
    Binding binding = new Binding();
    GroovyShell shell = new GroovyShell(binding);
    shell.evaluate(
        """
        class Tally {
          static int calls
          static double total(value) {
            double[] buffer = [value]
            mpi.MPI.COMM_WORLD.allReduce(buffer, 1, mpi.MPI.DOUBLE, mpi.MPI.SUM)
            calls++
            buffer[0]
          }
        }
        random = new Random(7)
        heat = 0d
        """);
    for (int round = 0; round < 3; round++) {
      shell.evaluate("2.times { heat += Tally.total(random.nextDouble() * %d) }".formatted(round));
      System.out.println(binding.getVariable("heat") + " " + shell.evaluate("Tally.calls"));
    }
    MPI.Finalize();
  }
}
