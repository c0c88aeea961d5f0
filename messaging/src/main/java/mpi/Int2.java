package mpi;

/** The layout of {@link MPI#INT2}: a value, and its index for MINLOC and MAXLOC. */
public final class Int2 extends Struct {
  private static final int INDEX = 4;

  Int2() {
    addInt();
    setOffset(INDEX).addInt();
  }

  @Override
  protected Data newData() {
    return new Data();
  }

  static Data blankData() {
    return MPI.int2.newData();
  }

  /** A view of one pair. */
  public final class Data extends Struct.Data {
    /** A view of no pair. {@link Struct#getData} gives a view of a pair in a buffer. */
    public Data() {}

    /** The value. */
    public int getValue() {
      return getInt(0);
    }

    /** The index. */
    public int getIndex() {
      return getInt(INDEX);
    }

    /** Sets the value. */
    public void putValue(int value) {
      putInt(0, value);
    }

    /** Sets the index. */
    public void putIndex(int index) {
      putInt(INDEX, index);
    }
  }
}
