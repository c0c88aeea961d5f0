package io.dogear.messaging.collective;

import static org.assertj.core.api.Assertions.assertThat;

import io.dogear.base.record.RecordKinds;
import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.base.record.Stateful;
import io.dogear.datatype.TypeMap;
import io.dogear.messaging.reduce.UserOperator;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;

/** Rebuilds Dogear's objects from their records alone. The program's objects stay as they are. */
final class RecordCopier {
  private final IdentityHashMap<Stateful, Stateful> copies = new IdentityHashMap<>();
  private final List<Stateful> originals = new ArrayList<>();

  /** Every reference to something other than a record that was written. */
  final List<Object> referenced = new ArrayList<>();

  /** The copy of an object, which is blank until {@link #finish}. */
  <T extends Stateful> T copy(T original, Class<T> type) {
    return type.cast(original == null ? null : copies.computeIfAbsent(original, this::blank));
  }

  private Stateful blank(Stateful original) {
    originals.add(original);
    return (Stateful) Objects.requireNonNull(RecordKinds.blank(original.recordKind()));
  }

  void transfer(Consumer<RecordWriter> save, Consumer<RecordReader> load) {
    Tape tape = new Tape();
    save.accept(tape);
    load.accept(tape);
    assertThat(tape.read).isEqualTo(tape.values.size());
  }

  void finish() {
    for (int i = 0; i < originals.size(); i++) {
      transfer(originals.get(i)::saveRecord, copies.get(originals.get(i))::loadRecord);
    }
    originals.forEach(original -> copies.get(original).recordLoaded());
  }

  private final class Tape implements RecordWriter, RecordReader {
    private final List<Object> values = new ArrayList<>();
    private int read;

    @Override
    public void writeLong(long value) {
      values.add(value);
    }

    @Override
    public void writeBytes(byte[] value) {
      values.add(value.clone());
    }

    @Override
    public void writeReference(Object value, String role) {
      if (value instanceof Stateful record && !(value instanceof UserOperator)) {
        values.add(copy(record, Stateful.class));
      } else {
        referenced.add(value);
        values.add(value instanceof TypeMap type ? TypeMap.fromBytes(type.toBytes()) : value);
      }
    }

    @Override
    public long readLong() {
      return (Long) readReference();
    }

    @Override
    public byte[] readBytes() {
      return (byte[]) readReference();
    }

    @Override
    public Object readReference() {
      return values.get(read++);
    }

    @Override
    public int readCount() {
      return readInt();
    }

    @Override
    public RuntimeException malformed(String what) {
      return new IllegalStateException(what);
    }
  }
}
