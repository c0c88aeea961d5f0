package io.dogear.compatibility.cases;

import io.dogear.compatibility.Library;
import java.util.function.DoubleUnaryOperator;
import mpi.MPI;
import org.codehaus.janino.ExpressionEvaluator;
import org.codehaus.janino.SimpleCompiler;

@Library(
    name = "Janino",
    use = "Compiled expressions, and a compiled class that has statics and calls MPI",
    jars = {"janino", "commons-compiler"})
public final class JaninoCase {
  public static void main(String[] args) throws Exception {
    MPI.Init(args);
    SimpleCompiler compiler = new SimpleCompiler();
    compiler.cook(
        """
        public class Kernel implements java.util.function.DoubleUnaryOperator {
          static int calls;
          public double applyAsDouble(double x) {
            double[] sum = {x + ++calls};
            Number scale = calls % 2 == 0 ? (Number) Integer.valueOf(2) : (Number) Double.valueOf(0.5);
            try {
              mpi.MPI.COMM_WORLD.allReduce(sum, 1, mpi.MPI.DOUBLE, mpi.MPI.SUM);
            } catch (Exception e) {
              throw new IllegalStateException(e);
            }
            return sum[0] * scale.doubleValue();
          }
        }
        """);
    DoubleUnaryOperator kernel =
        compiler
            .getClassLoader()
            .loadClass("Kernel")
            .asSubclass(DoubleUnaryOperator.class)
            .getConstructor()
            .newInstance();
    double value = 1;
    for (int step = 0; step < 6; step++) {
      ExpressionEvaluator expression = new ExpressionEvaluator();
      expression.setParameters(new String[] {"x"}, new Class<?>[] {double.class});
      expression.cook("Math.sqrt(x) + " + step);
      value = kernel.applyAsDouble(value);
      System.out.println(expression.evaluate(new Object[] {value}));
    }
    MPI.Finalize();
  }
}
