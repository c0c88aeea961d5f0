import mpi.MPI
import scala.collection.mutable

class Key(mix: () => Int) { override def hashCode(): Int = mix() }

object ScalaKeys {
  def main(args: Array[String]): Unit = {
    MPI.Init(args)
    val keys = mutable.HashSet(new Key(() => Rules.mix()))
    val ranked = mutable.TreeSet(1, 2, 3)(Ordering.fromLessThan[Int](Rules.rank(_) < Rules.rank(_)))
    val advances = List((x: Int) => Rules.advance(x))
    for (step <- 0 until 4) MPI.COMM_WORLD.barrier()
    println(s"${keys.size} ${ranked.head} ${advances.head(1)}")
    MPI.Finalize()
  }
}
