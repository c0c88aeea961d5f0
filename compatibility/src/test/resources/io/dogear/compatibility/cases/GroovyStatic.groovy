import groovy.transform.CompileStatic
import groovy.transform.Immutable
import mpi.MPI

@Immutable
class Grain { double mass }

@CompileStatic
class GroovyStatic {
  static double total(double value) {
    double[] buffer = [value]
    MPI.COMM_WORLD.allReduce(buffer, 1, MPI.DOUBLE, MPI.SUM)
    buffer[0]
  }

  static void main(String[] args) {
    MPI.Init(args)
    Random random = new Random(7)
    List<Grain> grains = (1..20).collect { new Grain(random.nextDouble()) }
    8.times { int round ->
      grains = grains.collect { new Grain(it.mass + random.nextDouble()) }
      println "$round ${total(grains*.mass.sum() as double)}"
    }
    MPI.Finalize()
  }
}
