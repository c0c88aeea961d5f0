package io.dogear.image.heap;

/** The names and numbers of the stored format, which docs/formats/heap.md lays out. */
final class HeapFormat {
  static final int VERSION = 1;

  static final String HEADER = "heap";
  static final String OBJECTS = "heap.objects";
  static final String FIELDS = "heap.fields";
  static final String RECORDS = "heap.records";
  static final String BLOCKS = "heap.blocks";
  static final String SIZES = "heap.sizes";

  /** Raw data of this size or more goes to {@link #BLOCKS}. */
  static final int BLOCK_BYTES = 256;

  // The forms in which objects are stored.
  static final int PLAIN = 1;
  static final int REFERENCE_ARRAY = 2;
  static final int PRIMITIVE_ARRAY = 3;
  static final int STRING = 4;
  static final int CLASS = 5;
  static final int CONSTANT = 6;
  static final int ENUM = 7;
  static final int RECORD = 8;
  static final int ADAPTED = 9;

  private HeapFormat() {}
}
