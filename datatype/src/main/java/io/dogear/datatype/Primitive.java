package io.dogear.datatype;

/** The basic types that every type map is made of. */
public enum Primitive {
  /** A Java {@code byte}, of 1 byte. */
  BYTE(0, 1, 'B'),
  /** A Java {@code char}, of 2 bytes. */
  CHAR(1, 2, 'C'),
  /** A Java {@code short}, of 2 bytes. */
  SHORT(2, 2, 'S'),
  /** A Java {@code boolean}, of 1 byte. */
  BOOLEAN(3, 1, 'Z'),
  /** A Java {@code int}, of 4 bytes. */
  INT(4, 4, 'I'),
  /** A Java {@code long}, of 8 bytes. */
  LONG(5, 8, 'L'),
  /** A Java {@code float}, of 4 bytes. */
  FLOAT(6, 4, 'F'),
  /** A Java {@code double}, of 8 bytes. */
  DOUBLE(7, 8, 'D'),
  /** A byte of already packed data, which matches every signature. */
  PACKED(8, 1, 'P'),
  /** A slot in an array of objects. It counts as one byte, so displacements count slots. */
  OBJECT(9, 1, 'O');

  /** Stored in descriptors, so it never changes. */
  final int id;

  final char letter;
  private final int bytes;

  Primitive(int id, int bytes, char letter) {
    this.id = id;
    this.bytes = bytes;
    this.letter = letter;
  }

  static Primitive withId(long id) {
    for (Primitive primitive : values()) {
      if (primitive.id == id) {
        return primitive;
      }
    }
    throw new DatatypeException(DatatypeException.Problem.TYPE, "no primitive has the id " + id);
  }

  /** The size of one value in bytes, which is also its alignment. */
  public int bytes() {
    return bytes;
  }
}
