package mpi;

/** The layout of {@link MPI#LONG_INT}: a value, and its index for MINLOC and MAXLOC. */
public final class LongInt extends Struct {
  private static final int INDEX = 8;

  LongInt() {
    addLong();
    setOffset(INDEX).addInt();
  }

  @Override
  protected Data newData() {
    return new Data();
  }

  static Data blankData() {
    return MPI.longInt.newData();
  }

  /** A view of one pair. */
  public final class Data extends Struct.Data {
    /** A view of no pair. {@link Struct#getData} gives a view of a pair in a buffer. */
    public Data() {}

    /** The value. */
    public long getValue() {
      return getLong(0);
    }

    /** The index. */
    public int getIndex() {
      return getInt(INDEX);
    }

    /** Sets the value. */
    public void putValue(long value) {
      putLong(0, value);
    }

    /** Sets the index. */
    public void putIndex(int index) {
      putInt(INDEX, index);
    }
  }
}
