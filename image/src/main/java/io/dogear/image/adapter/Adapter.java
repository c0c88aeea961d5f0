package io.dogear.image.adapter;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import java.lang.reflect.Field;

/**
 * Saves and restores some objects in its own way. They keep their identity and, where the JVM
 * allows, their identity hash, and they may be part of cycles.
 *
 * <p>Adapters are asked in order, before any other rule. {@link #save} is called once for each
 * object that is reached, and may throw {@link io.dogear.base.failure.CheckpointDeclinedException}
 * with "the thing; the way out". The path to the object is then put in at the semicolon.
 *
 * <p>A graph is restored in steps: every {@link #create}; the fields of all objects; every {@link
 * #loadContents}; every {@code Stateful.loadRecord}, which sets the program's statics; every {@link
 * #restored}; every {@code Stateful.recordLoaded}. The program's code must not run before {@code
 * restored}.
 */
public interface Adapter {
  /** The name of this adapter's stored format, such as {@code "file-stream/1"}. */
  String kind();

  /** Whether objects of this class may be this adapter's. Asked once a class in each checkpoint. */
  boolean handles(Class<?> type);

  /** Whether this object, of a class that it handles, is this adapter's. */
  default boolean takes(Object object) {
    return true;
  }

  /** Writes what {@link #create} needs. The only references allowed here are to classes. */
  void save(Object object, RecordWriter out);

  /**
   * Makes or finds the object.
   *
   * @param type the saved object's class, or its nearest superclass that is not Dogear's own
   */
  Object create(Class<?> type, RecordReader in);

  /** Whether this instance field is copied into the created object like an ordinary one. */
  default boolean copies(Field field) {
    return false;
  }

  /** Writes the rest of the object's state, with references to anything. */
  default void saveContents(Object object, RecordWriter out) {}

  /** Reads what {@link #saveContents} wrote. Other adapted objects may lack their contents. */
  default void loadContents(Object object, RecordReader in) {}

  /** Finishes the object, now that the whole graph is in place. */
  default void restored(Object object) {}
}
