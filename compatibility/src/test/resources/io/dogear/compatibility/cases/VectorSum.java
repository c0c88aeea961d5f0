import java.util.Random;
import jdk.incubator.vector.DoubleVector;
import jdk.incubator.vector.VectorMask;
import jdk.incubator.vector.VectorOperators;
import jdk.incubator.vector.VectorSpecies;
import mpi.MPI;

/** Keeps a vector in a local variable of a loop that is hot enough for C2. */
public final class VectorSum {
  private static final VectorSpecies<Double> SPECIES = DoubleVector.SPECIES_PREFERRED;
  private static final VectorOperators.Binary ADD = VectorOperators.ADD;
  private static final DoubleVector WIDEST = DoubleVector.broadcast(DoubleVector.SPECIES_MAX, 2);

  public static void main(String[] args) {
    MPI.Init(args);
    double[] values = new Random(1).doubles(1024).toArray();
    VectorMask<Double> odd = VectorMask.fromLong(SPECIES, 0xAAAA);
    DoubleVector sum = DoubleVector.zero(SPECIES);
    for (int step = 0; step < 6; step++) {
      for (int i = 0; i < 20_000_000; i += SPECIES.length()) {
        sum = sum.add(DoubleVector.fromArray(SPECIES, values, i % values.length));
      }
      MPI.COMM_WORLD.barrier();
      DoubleVector twice = sum.lanewise(ADD, sum, odd);
      System.out.println(twice + " " + (sum.species() == DoubleVector.SPECIES_PREFERRED));
    }
    System.out.println(WIDEST.add(DoubleVector.broadcast(DoubleVector.SPECIES_MAX, 1)));
    MPI.Finalize();
  }
}
