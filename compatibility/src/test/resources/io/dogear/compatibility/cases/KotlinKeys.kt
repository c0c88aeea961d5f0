import mpi.MPI

class Key(private val mix: () -> Int) {
  override fun hashCode() = mix()
}

fun main(args: Array<String>) {
  MPI.Init(args)
  val keys = hashSetOf(Key { Rules.mix() })
  val ranked = sortedSetOf(compareBy<Int>({ Rules.rank(it) }, { it }), 1, 2, 3)
  val advances = listOf { x: Int, y: Int -> Rules.advance(x * y) }
  repeat(4) { MPI.COMM_WORLD.barrier() }
  println("${keys.size} ${ranked.first()} ${advances[0](1, 1)}")
  MPI.Finalize()
}
