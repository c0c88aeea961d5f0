package io.dogear.image.adapter;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.image.jdk.hotspot.JvmClasses;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.List;

/**
 * Saves and restores some objects in its own way. They keep their identity and, where the JVM
 * allows, their identity hash, and they may be part of cycles.
 *
 * <p>Adapters are asked in order, before any other rule. {@link #save} is called once for each
 * object that is reached, and may throw {@link io.dogear.base.failure.CheckpointDeclinedException}
 * with a reason such as "an open socket; close it". The path to the object is then put in at the
 * semicolon.
 *
 * <p>A graph is restored in steps: every {@link #create}; the fields of all objects; every {@link
 * #loadContents}; every {@code Stateful.loadRecord}, which sets the program's statics; every {@link
 * #restored}; every {@code Stateful.recordLoaded}. The program's code must not run before {@code
 * restored}.
 */
public abstract class Adapter {
  private final String kind;
  private final List<String> classNames = new ArrayList<>();

  /**
   * An adapter that overrides {@link #handles}.
   *
   * @param kind the name of the stored format, such as {@code "file-stream/1"}
   */
  protected Adapter(String kind) {
    this.kind = kind;
  }

  /** An adapter for these classes and their subclasses. */
  protected Adapter(String kind, Class<?>... classes) {
    this(kind);
    for (Class<?> type : classes) {
      classNames.add(type.getName());
    }
  }

  /** An adapter for the classes with these names, which it does not load, and their subclasses. */
  protected Adapter(String kind, String... names) {
    this(kind);
    classNames.addAll(List.of(names));
  }

  public final String kind() {
    return kind;
  }

  /** Whether objects of this class may be this adapter's. Asked once a class in each checkpoint. */
  public boolean handles(Class<?> type) {
    for (Class<?> c = type; c != null; c = c.getSuperclass()) {
      if (classNames.contains(c.getName())) {
        return true;
      }
    }
    return false;
  }

  /** Whether this object, of a class that it handles, is this adapter's. */
  public boolean takes(Object object) {
    return true;
  }

  /** Writes what {@link #create} needs. The only references allowed here are to classes. */
  public void save(Object object, RecordWriter out) {}

  /**
   * Makes or finds the object. By default it is allocated without running a constructor.
   *
   * @param type the saved object's class, or its nearest superclass that is not Dogear's own
   */
  public Object create(Class<?> type, RecordReader in) {
    return JvmClasses.allocate(type);
  }

  /** Whether a created object's {@code hashCode} has changed, though its identity hash has not. */
  public boolean hasNewHashCode(Object object) {
    return false;
  }

  /** Whether this instance field is copied into the created object like an ordinary one. */
  public boolean copies(Field field) {
    return false;
  }

  /** Writes the rest of the object's state, with references to anything. */
  public void saveContents(Object object, RecordWriter out) {}

  /** Reads what {@link #saveContents} wrote. Other adapted objects may lack their contents. */
  public void loadContents(Object object, RecordReader in) {}

  /** Finishes the object, now that the whole graph is in place. */
  public void restored(Object object) {}
}
