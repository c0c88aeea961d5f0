package mpi;

/** The layout of {@link MPI#DOUBLE_INT}: a value, and its index for MINLOC and MAXLOC. */
public final class DoubleInt extends Struct {
  private static final int INDEX = 8;

  DoubleInt() {
    addDouble();
    setOffset(INDEX).addInt();
  }

  @Override
  protected Data newData() {
    return new Data();
  }

  static Data blankData() {
    return MPI.doubleInt.newData();
  }

  /** A view of one pair. */
  public final class Data extends Struct.Data {
    /** A view of no pair. {@link Struct#getData} gives a view of a pair in a buffer. */
    public Data() {}

    /** The value. */
    public double getValue() {
      return getDouble(0);
    }

    /** The index. */
    public int getIndex() {
      return getInt(INDEX);
    }

    /** Sets the value. */
    public void putValue(double value) {
      putDouble(0, value);
    }

    /** Sets the index. */
    public void putIndex(int index) {
      putInt(INDEX, index);
    }
  }
}
