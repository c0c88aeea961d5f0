package mpi;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import org.jspecify.annotations.Nullable;

/** A number that may not fit an int. */
public final class Count implements Comparable<Count> {
  private long count;

  Count() {}

  /** Holds this number. */
  public Count(long count) {
    this.count = count;
  }

  /** The number. */
  public long getCount() {
    return count;
  }

  /** Replaces the number. */
  public void setCount(long count) {
    this.count = count;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Count that && count == that.count;
  }

  @Override
  public int hashCode() {
    return Long.hashCode(count);
  }

  @Override
  public int compareTo(Count other) {
    return Long.compare(count, other.count);
  }

  void saveRecord(RecordWriter out) {
    out.writeLong(count);
  }

  void loadRecord(RecordReader in) {
    count = in.readLong();
  }
}
