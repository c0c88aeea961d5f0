import mpi.MPI
import scala.collection.parallel.CollectionConverters.*
import scala.concurrent.*
import scala.concurrent.ExecutionContext.Implicits.global
import scala.concurrent.duration.*
import scala.util.boundary

enum Phase:
  case Drift, Kick

case class Body(position: Double, phase: Phase)

class Field(strength: Double):
  lazy val table: Array[Double] = Array.tabulate(16)(i => strength / (i + 1))
  lazy val late: Double = table.sum

object ScalaThree:
  lazy val step = 0.5

  def sum(value: Double): Double =
    val buffer = Array(value)
    MPI.COMM_WORLD.allReduce(buffer, 1, MPI.DOUBLE, MPI.SUM)
    buffer(0)

  def main(args: Array[String]): Unit =
    MPI.Init(args)
    val random = scala.util.Random(7)
    val field = Field(2)
    var bodies = Vector.fill(100)(Body(random.nextDouble(), Phase.Drift))
    val seen = collection.mutable.Map[Body, Int]()
    val squares = LazyList.from(1).map(i => i * i)
    val answer = Promise[Int]()
    val doubled = answer.future.map(_ * 2)
    for round <- 0 until 8 do
      val phase = Phase.fromOrdinal(round % 2)
      bodies = bodies.map(body => Body(body.position + step * field.table(round), phase))
      seen(bodies.head) = round
      val parts = Future.traverse(bodies.grouped(50).toList)(part => Future(part.map(_.position).sum))
      val total = sum(Await.result(parts, 1.hour).sum)
      val count = (1 to 1000).par.map(_.toLong * round).sum
      val first = boundary { for i <- 1 to 3 do if sum(i) > 1 then boundary.break(i); 0 }
      if round == 6 then answer.success(field.late.toInt)
      println(s"$round $total $count $first ${squares(round)} ${seen.values.mkString}")
    println(Await.result(doubled, 1.hour))
    MPI.Finalize()
