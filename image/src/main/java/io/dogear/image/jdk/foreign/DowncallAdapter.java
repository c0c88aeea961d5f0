package io.dogear.image.jdk.foreign;

import static java.util.Objects.requireNonNull;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.base.record.Records;
import io.dogear.files.linking.LinkedLibraries;
import io.dogear.files.linking.LinkedLibraries.Downcall;
import io.dogear.files.tracking.ProgramFiles;
import io.dogear.image.adapter.Adapter;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodType;
import java.lang.invoke.MutableCallSite;
import java.util.IdentityHashMap;
import java.util.List;

/**
 * Saves a downcall handle as what it was made from. Those objects are not there yet when the handle
 * is created, so the restored handle calls through a call site, which gets its target last.
 */
final class DowncallAdapter extends Adapter {
  private static final String PLACE = "a handle from before the restart";

  private final ProgramFiles files;
  private final LibraryReloader reloader;
  private final IdentityHashMap<Object, MutableCallSite> sites = new IdentityHashMap<>(0);
  private final IdentityHashMap<Object, Downcall> loaded = new IdentityHashMap<>(0);

  DowncallAdapter(ProgramFiles files, LibraryReloader reloader) {
    super("downcall/1", MethodHandle.class);
    this.files = files;
    this.reloader = reloader;
  }

  @Override
  public boolean takes(Object handle) {
    LinkedLibraries links = files.linksSoFar();
    return links != null && links.downcallOf((MethodHandle) handle) != null;
  }

  @Override
  public void save(Object handle, RecordWriter out) {
    out.writeString(((MethodHandle) handle).type().toMethodDescriptorString());
  }

  @Override
  public Object create(Class<?> type, RecordReader in) {
    MutableCallSite site =
        new MutableCallSite(MethodType.fromMethodDescriptorString(in.readString(), null));
    MethodHandle handle = site.dynamicInvoker();
    sites.put(handle, site);
    return handle;
  }

  @Override
  public void saveContents(Object handle, RecordWriter out) {
    Downcall downcall = requireNonNull(files.links().downcallOf((MethodHandle) handle));
    out.writeReference(downcall.function(), "its function");
    out.writeReference(downcall.descriptor(), "its descriptor");
    Records.writeAll(out, downcall.options(), "its option");
  }

  @Override
  public void loadContents(Object handle, RecordReader in) {
    loaded.put(
        handle,
        new Downcall(
            in.readNullable(MemorySegment.class),
            in.read(FunctionDescriptor.class),
            Records.readAll(in, Linker.Option.class)));
  }

  @Override
  @SuppressWarnings("restricted")
  public void restored(Object handle) {
    Downcall downcall = requireNonNull(loaded.remove(handle));
    Linker.Option[] options = downcall.options().toArray(new Linker.Option[0]);
    MethodHandle target = Linker.nativeLinker().downcallHandle(downcall.descriptor(), options);
    MemorySegment function = downcall.function();
    if (function != null) {
      reloader.resolve(function);
      target = target.bindTo(function);
    }
    requireNonNull(sites.remove(handle)).setTarget(target);
    // A handle that the program adapts from now on holds the call site, and so its target.
    for (MethodHandle each : List.of((MethodHandle) handle, target)) {
      files.links().linked(each, function, downcall.descriptor(), options, PLACE);
    }
  }
}
