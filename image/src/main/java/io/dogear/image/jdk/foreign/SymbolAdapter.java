package io.dogear.image.jdk.foreign;

import static java.util.Objects.requireNonNull;

import io.dogear.base.jdk.JdkInternals;
import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.files.linking.LinkedLibraries;
import io.dogear.files.linking.LinkedLibraries.Symbol;
import io.dogear.files.tracking.ProgramFiles;
import io.dogear.image.adapter.Adapter;
import io.dogear.image.adapter.MemoryWriter;
import java.lang.foreign.MemorySegment;
import java.lang.reflect.Field;

/** Saves the segment that a {@code SymbolLookup} has found as the names of library and symbol. */
final class SymbolAdapter extends Adapter {
  private final ProgramFiles files;
  private final LibraryReloader reloader;

  SymbolAdapter(ProgramFiles files, LibraryReloader reloader) {
    super("native-symbol/1", "jdk.internal.foreign.NativeMemorySegmentImpl");
    this.files = files;
    this.reloader = reloader;
  }

  /** A segment with a size is a variable of the library's, and so is state. */
  @Override
  public boolean takes(Object object) {
    MemorySegment segment = (MemorySegment) object;
    LinkedLibraries links = files.linksSoFar();
    return links != null
        && segment.byteSize() == 0
        && segment.scope().isAlive()
        && links.symbolAt(segment.address()) != null;
  }

  @Override
  public void save(Object object, RecordWriter out) {
    long address = ((MemorySegment) object).address();
    Symbol symbol = requireNonNull(files.links().symbolAt(address));
    ((MemoryWriter) out).noteMoving(address, 1);
    out.writeString(symbol.library());
    out.writeString(symbol.name());
  }

  @Override
  public Object create(Class<?> type, RecordReader in) {
    Object segment = JdkInternals.allocate(type);
    reloader.unresolved.put(segment, new Symbol(in.readString(), in.readString()));
    return segment;
  }

  @Override
  public boolean copies(Field field) {
    return !field.getName().equals("min");
  }

  @Override
  public void restored(Object segment) {
    reloader.resolve(segment);
  }
}
