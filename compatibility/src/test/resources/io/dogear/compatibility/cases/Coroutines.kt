import kotlinx.coroutines.*
import kotlinx.coroutines.channels.*
import kotlinx.coroutines.flow.*
import kotlinx.coroutines.sync.*
import mpi.MPI

data class Walker(val position: Double)

object Settings {
  val step by lazy { 0.5 }
}

fun total(value: Double): Double {
  val buffer = doubleArrayOf(value)
  MPI.COMM_WORLD.allReduce(buffer, 1, MPI.DOUBLE, MPI.SUM)
  return buffer[0]
}

fun main(args: Array<String>) {
  MPI.Init(args)
  val random = kotlin.random.Random(7)
  var walkers = List(100) { Walker(random.nextDouble()) }
  val numbers = sequence { var i = 0; while (true) yield(i++) }.iterator()
  runBlocking {
    val ticks = Channel<Int>(2)
    val ticker = launch(Dispatchers.IO) { for (tick in 0..100) { delay(5); ticks.send(tick) } }
    val sleeper = async(Dispatchers.Default) { withTimeoutOrNull(3_600_000) { awaitCancellation() } }
    val lock = Mutex()
    var visits = 0
    flow { for (round in 0 until 8) { delay(2); emit(round) } }.flowOn(Dispatchers.Default).collect { round ->
      walkers = walkers.map { Walker(it.position + Settings.step * random.nextDouble()) }
      val parts = walkers.chunked(25).map { part ->
        async(Dispatchers.Default) { lock.withLock { visits++ }; part.sumOf { it.position } }
      }
      println("$round ${numbers.next()} ${ticks.receive()} ${total(parts.awaitAll().sum())} $visits")
    }
    println("${sleeper.isActive} ${ticker.isActive}")
    coroutineContext.cancelChildren()
  }
  MPI.Finalize()
}
