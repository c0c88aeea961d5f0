package io.dogear.image.jdk.foreign;

import io.dogear.base.jdk.JdkInternals;
import io.dogear.base.record.RecordReader;
import io.dogear.image.adapter.Adapter;
import io.dogear.image.jdk.hotspot.JdkMethods;
import java.lang.foreign.Linker;
import java.lang.reflect.Field;
import java.util.Set;

/**
 * Saves the linker, its descriptors and options, and the libraries behind a {@code SymbolLookup}.
 */
final class LinkerPartsAdapter extends Adapter {
  private static final String LINKER = "jdk.internal.foreign.abi.AbstractLinker";
  private static final String OPTIONS = "jdk.internal.foreign.abi.LinkerOptions";
  private static final String LIBRARIES = "jdk.internal.loader.RawNativeLibraries";
  private static final String LIBRARY = LIBRARIES + "$RawNativeLibraryImpl";

  private final LibraryReloader reloader;

  LinkerPartsAdapter(LibraryReloader reloader) {
    super(
        "linker-part/1",
        LINKER,
        "jdk.internal.foreign.FunctionDescriptorImpl",
        OPTIONS + "$FirstVariadicArg",
        OPTIONS + "$CaptureCallState",
        LIBRARIES,
        LIBRARY);
    this.reloader = reloader;
  }

  @Override
  public Object create(Class<?> type, RecordReader in) {
    return Linker.class.isAssignableFrom(type)
        ? Linker.nativeLinker()
        : JdkInternals.allocate(type);
  }

  @Override
  public boolean copies(Field field) {
    return !Linker.class.isAssignableFrom(field.getDeclaringClass())
        && !field.getName().equals("handle");
  }

  /** Opens the libraries whose arenas have not been closed. */
  @Override
  public void restored(Object part) {
    if (part.getClass().getName().equals(LIBRARIES)) {
      for (Object library : JdkInternals.get(part, "libraries", Set.class)) {
        String name = reloader.presentName(JdkInternals.get(library, "name", String.class));
        JdkInternals.set(library, "name", name);
        JdkMethods.call(library.getClass(), "open", library);
      }
    }
  }
}
