package io.dogear.base.record;

/**
 * One of Dogear's own objects, which states its contents as an explicit record. Records and the
 * program's objects form one graph, with cycles, and each object in it keeps its identity.
 *
 * <p>The kind and the order of a record's values are a stored format. To change them, give the
 * record a new kind and keep loading the old one.
 *
 * <p>A graph is read in four steps: every object is made blank, by {@link RecordKinds}; the
 * program's objects and arrays are filled; every {@link #loadRecord} runs, in no given order; every
 * {@link #recordLoaded} runs.
 */
public interface Stateful {
  /**
   * The name of this record's format, such as {@code "send/1"}, and never a class name. A root,
   * which is never made blank, need not be in {@link RecordKinds} and gives its name here instead.
   */
  default String recordKind() {
    return RecordKinds.kindOf(this);
  }

  /** Writes this object's state, and changes nothing. */
  void saveRecord(RecordWriter out);

  /** Reads what {@link #saveRecord} wrote. Other {@code Stateful} objects may still be blank. */
  void loadRecord(RecordReader in);

  /** Rebuilds whatever depends on the contents of other records. */
  default void recordLoaded() {}
}
