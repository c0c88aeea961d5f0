import mpi.MPI
import scala.collection.parallel.CollectionConverters._
import scala.concurrent._
import scala.concurrent.ExecutionContext.Implicits.global
import scala.concurrent.duration._
import scala.language.reflectiveCalls

object Colour extends Enumeration { val Red, Black = Value }

case class Cell(heat: Double, colour: Colour.Value)

class Plate(width: Int) {
  lazy val weights: Array[Double] = Array.tabulate(width)(i => 1.0 / (i + 1))
  def size: Int = width
}

object ScalaTwo extends App {
  def sum(value: Double): Double = {
    val buffer = Array(value)
    MPI.COMM_WORLD.allReduce(buffer, 1, MPI.DOUBLE, MPI.SUM)
    buffer(0)
  }

  def sizeOf(sized: { def size: Int }): Int = sized.size

  MPI.Init(args)
  val random = new scala.util.Random(7)
  val plate = new Plate(16)
  val name = Symbol("plate")
  var cells = List.fill(100)(Cell(random.nextDouble(), Colour.Red))
  for (round <- 0 until 8) {
    lazy val weight = plate.weights(round)
    cells = cells.map(cell => Cell(cell.heat + weight, Colour(round % 2)))
    val parts = Future.traverse(cells.grouped(50).toList)(part => Future(part.map(_.heat).sum))
    val total = sum(Await.result(parts, 1.hour).sum)
    val count = (1 to 1000).par.map(_.toLong * round).sum
    println(s"$round $total $count ${cells.head.colour} ${sizeOf(plate)} ${name eq Symbol("plate")}")
  }
  MPI.Finalize()
}
