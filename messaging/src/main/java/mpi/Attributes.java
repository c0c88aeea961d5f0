package mpi;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.messaging.ErrorClass;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The name of a communicator or datatype, and the values that the program has cached on it. */
final class Attributes {
  private final Map<Integer, @Nullable Object> values = new TreeMap<>();
  private String name = "";

  synchronized String name() {
    return name;
  }

  synchronized void name(String name) {
    this.name = name;
  }

  synchronized void set(MpiMethod method, @Nullable Comm comm, int key, @Nullable Object value) {
    check(method, comm, key);
    values.put(key, value);
  }

  synchronized @Nullable Object get(MpiMethod method, @Nullable Comm comm, int key) {
    check(method, comm, key);
    return values.get(key);
  }

  synchronized void delete(MpiMethod method, @Nullable Comm comm, int key) {
    check(method, comm, key);
    values.remove(key);
  }

  /** Gives a duplicate the values, but not the name. */
  synchronized void copyTo(Attributes duplicate) {
    duplicate.values.putAll(values);
  }

  /** The value of a key that MPI defines on communicators, or null for any other key. */
  static @Nullable Integer predefined(int key) {
    return switch (key) {
      case MPI.TAG_UB -> Integer.MAX_VALUE;
      case MPI.HOST -> MPI.PROC_NULL;
      case MPI.IO -> MPI.ANY_SOURCE;
      case MPI.WTIME_IS_GLOBAL, MPI.APPNUM -> 0;
      case MPI.LASTUSEDCODE -> MPI.ERR_LASTCODE;
      case MPI.UNIVERSE_SIZE -> MPI.COMM_WORLD.getSize();
      default -> null;
    };
  }

  /** A freed key stays valid on a handle that still has a value under that key. */
  private void check(MpiMethod method, @Nullable Comm comm, int key) {
    if (!Session.isKey(key) && !values.containsKey(key)) {
      throw badKey(method, comm, key);
    }
  }

  static MPIException badKey(MpiMethod method, @Nullable Comm comm, int key) {
    return Errors.raise(
        method, comm, ErrorClass.KEYVAL, key + " is not a key from createKeyval, or was freed");
  }

  synchronized void save(RecordWriter out) {
    out.writeString(name);
    out.writeInt(values.size());
    for (var entry : values.entrySet()) {
      out.writeInt(entry.getKey());
      out.writeReference(entry.getValue(), "attribute");
    }
  }

  synchronized void load(RecordReader in) {
    name = in.readString();
    values.clear();
    for (int left = in.readCount(); left > 0; left--) {
      values.put(in.readInt(), in.readReference());
    }
  }
}
