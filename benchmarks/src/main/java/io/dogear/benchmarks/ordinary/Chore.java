package io.dogear.benchmarks.ordinary;

/**
 * One short kind of ordinary work.
 *
 * @param target the highest ratio that it should have
 * @param steps how often the work can be done, as when each step uses up an input. Such work gets
 *     no warm-up. Zero stands for any number
 */
record Chore(String name, double target, int steps, SetUp setUp) {
  static final double TARGET = 1.1;

  /** The target for work that makes, renames or removes files. */
  static final double NAMES_TARGET = 1.5;

  /** Makes what the steps need. That is not timed. */
  interface SetUp {
    Step prepare() throws Exception;
  }

  /** One operation. Its result keeps the compiler from dropping the work. */
  interface Step {
    long run(int index) throws Exception;
  }

  static Chore of(String name, Step step) {
    return prepared(name, () -> step);
  }

  static Chore prepared(String name, SetUp setUp) {
    return new Chore(name, TARGET, 0, setUp);
  }

  Chore changingNames() {
    return new Chore(name, NAMES_TARGET, steps, setUp);
  }

  Chore limitedTo(int count) {
    return new Chore(name, target, count, setUp);
  }
}
