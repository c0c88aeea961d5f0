import mpi.MPI

class Key {
  def mixed() { Rules.mix() }

  int hashCode() { mixed() }
}

MPI.Init(args)
def keys = [new Key()] as Set
def ranked = new TreeSet({ a, b -> Rules.rank(a) - Rules.rank(b) } as Comparator)
ranked.addAll([1, 2, 3])
for (step in 0..3) MPI.COMM_WORLD.barrier()
println "${keys.size()} ${ranked.first()} ${Rules.advance(1)}"
MPI.Finalize()
