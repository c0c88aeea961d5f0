package mpi;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.messaging.ErrorClass;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Hints, as keys and values in the order in which they were first set. Dogear acts on none. */
public final class Info implements Freeable, Cloneable {
  private @Nullable Map<String, String> entries;

  /** An empty set of hints. */
  public Info() {
    this(new LinkedHashMap<>());
  }

  Info(@Nullable Map<String, String> entries) {
    this.entries = entries;
  }

  /** Sets the value of a key. {@code MPI.MAX_INFO_KEY} and MAX_INFO_VAL limit their lengths. */
  public void set(String key, String value) {
    if (key == null || key.isEmpty() || key.length() >= MPI.MAX_INFO_KEY) {
      throw Errors.raise(
          OpenMpi.set,
          null,
          ErrorClass.INFO_KEY,
          "a key must have 1 to "
              + (MPI.MAX_INFO_KEY - 1)
              + " characters, but this key is \""
              + key
              + "\"");
    }
    if (value == null || value.length() > MPI.MAX_INFO_VAL) {
      throw Errors.raise(
          OpenMpi.set,
          null,
          ErrorClass.INFO_VALUE,
          "the value of " + key + " is null or has over " + MPI.MAX_INFO_VAL + " characters");
    }
    own(OpenMpi.set).put(key, value);
  }

  /** A key's value, or null. */
  public @Nullable String get(String key) {
    return read(OpenMpi.get).get(key);
  }

  /** Removes a key, which must be there. */
  public void delete(String key) {
    if (own(OpenMpi.delete).remove(key) == null) {
      throw Errors.raise(OpenMpi.delete, null, ErrorClass.INFO_NOKEY, "the Info has no key " + key);
    }
  }

  /** The number of keys. */
  public int size() {
    return read(OpenMpi.size).size();
  }

  /** The key at this index, from 0, in the order in which the keys were first set. */
  public String getKey(int index) {
    List<String> keys = List.copyOf(read(OpenMpi.getKey).keySet());
    if (index < 0 || index >= keys.size()) {
      throw Errors.raise(
          OpenMpi.getKey,
          null,
          ErrorClass.ARG,
          "there is no key number " + index + ", because the Info has " + keys.size() + " keys");
    }
    return keys.get(index);
  }

  /** A copy of these hints. */
  public Info dup() {
    Info copy = new Info();
    copy.own(OpenMpi.dup).putAll(read(OpenMpi.dup));
    return copy;
  }

  @Override
  public Info clone() {
    return dup();
  }

  @Override
  public void free() {
    entries = null;
  }

  /** Whether this is {@link MPI#INFO_NULL} or was freed. */
  public boolean isNull() {
    return entries == null && this != MPI.INFO_ENV;
  }

  /** A copy of hints that may be absent. */
  static Info copyOf(@Nullable Info info) {
    return info == null || info.isNull() ? new Info() : info.dup();
  }

  /** A copy of some hints, with others set over them. */
  static Info merge(@Nullable Info first, @Nullable Info second) {
    Info merged = copyOf(first);
    merged.own(OpenMpi.setInfo).putAll(copyOf(second).read(OpenMpi.setInfo));
    return merged;
  }

  private Map<String, String> read(MpiMethod method) {
    return this == MPI.INFO_ENV ? HostDescription.describe() : own(method);
  }

  private Map<String, String> own(MpiMethod method) {
    if (entries == null) {
      throw Errors.raise(method, null, ErrorClass.INFO, "the Info is predefined or was freed");
    }
    return entries;
  }

  void saveRecord(RecordWriter out) {
    out.writeBoolean(entries != null);
    if (entries != null) {
      out.writeInt(entries.size());
      for (var entry : entries.entrySet()) {
        out.writeString(entry.getKey());
        out.writeString(entry.getValue());
      }
    }
  }

  void loadRecord(RecordReader in) {
    entries = in.readBoolean() ? new LinkedHashMap<>() : null;
    if (entries != null) {
      for (int left = in.readCount(); left > 0; left--) {
        entries.put(in.readString(), in.readString());
      }
    }
  }
}
