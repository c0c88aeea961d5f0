import java.util.function.DoubleUnaryOperator
import mpi.MPI

trait Named { String label() { getClass().simpleName } }

class Reducer implements Named {
  def calls = 0
  def last

  Reducer() { last = total(1) }

  def total(value) {
    double[] buffer = [value]
    MPI.COMM_WORLD.allReduce(buffer, 1, MPI.DOUBLE, MPI.SUM)
    calls++
    buffer[0]
  }

  def methodMissing(String name, arguments) { total(name.size()) }
}

MPI.Init(args)
Integer.metaClass.squared = { -> delegate * delegate }
def reducer = new Reducer()
def random = new Random(7)
def history = [:].withDefault { 0 }
def fibonacci
fibonacci = { n -> n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2) }.memoize()
def halve = { reducer.total(it / 2) } as DoubleUnaryOperator
def task = [run: { history.runs++ }] as TimerTask
def lock = new Object()
def finished = false
def waiter = Thread.start { synchronized (lock) { while (!finished) lock.wait() } }
Thread.startDaemon { Thread.sleep(3_600_000) }
(0..<6).each { round ->
  history[round % 2] += reducer.total(random.nextDouble())
  task.run()
  try {
    if (reducer.unknown() > round) throw new IllegalStateException("round $round")
  } catch (IllegalStateException failure) {
    println failure.message
  }
  println "${round.squared()} ${fibonacci(round + 20)} ${halve.applyAsDouble(3)} $history ${reducer.label()}"
}
synchronized (lock) {
  finished = true
  lock.notifyAll()
}
waiter.join()
println reducer.calls
MPI.Finalize()
