package io.dogear.image.environment;

import io.dogear.base.failure.Obstacles;
import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.base.record.Stateful;

/**
 * A root that declines for the obstacles that were found before the heap. The heap's writer then
 * copies no more arrays, and walks on only to find its own obstacles.
 */
record KnownObstacles(Obstacles obstacles) implements Stateful {
  @Override
  public String recordKind() {
    return "known-obstacles";
  }

  @Override
  public void saveRecord(RecordWriter out) {
    obstacles.throwIfAny();
  }

  @Override
  public void loadRecord(RecordReader in) {
    throw in.malformed("a declined checkpoint is never stored");
  }
}
