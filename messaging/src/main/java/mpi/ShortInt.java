package mpi;

/** The layout of {@link MPI#SHORT_INT}: a value, and its index for MINLOC and MAXLOC. */
public final class ShortInt extends Struct {
  private static final int INDEX = 4;

  ShortInt() {
    addShort();
    setOffset(INDEX).addInt();
  }

  @Override
  protected Data newData() {
    return new Data();
  }

  static Data blankData() {
    return MPI.shortInt.newData();
  }

  /** A view of one pair. */
  public final class Data extends Struct.Data {
    /** A view of no pair. {@link Struct#getData} gives a view of a pair in a buffer. */
    public Data() {}

    /** The value. */
    public short getValue() {
      return getShort(0);
    }

    /** The index. */
    public int getIndex() {
      return getInt(INDEX);
    }

    /** Sets the value. */
    public void putValue(short value) {
      putShort(0, value);
    }

    /** Sets the index. */
    public void putIndex(int index) {
      putInt(INDEX, index);
    }
  }
}
