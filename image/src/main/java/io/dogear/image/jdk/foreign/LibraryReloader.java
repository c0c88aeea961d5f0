package io.dogear.image.jdk.foreign;

import io.dogear.base.failure.CheckpointDeclinedException;
import io.dogear.base.failure.RestartRefusedException;
import io.dogear.base.jdk.JdkInternals;
import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.files.linking.LinkedLibraries;
import io.dogear.files.linking.LinkedLibraries.NativeLibrary;
import io.dogear.files.linking.LinkedLibraries.Symbol;
import io.dogear.files.tracking.ProgramFiles;
import io.dogear.image.jdk.hotspot.JdkMethods;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.Linker;
import java.lang.foreign.SymbolLookup;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Saves the list of the program's native libraries, and loads them again in the same order. */
@SuppressWarnings("restricted")
final class LibraryReloader {
  private final ProgramFiles files;
  private final List<NativeLibrary> forJni = new ArrayList<>();
  private final List<Path> temporaries = new ArrayList<>();

  /** The names of the libraries that are in other files now, by their names at the checkpoint. */
  private final Map<String, String> moved = new HashMap<>();

  /** The restored segments of symbols that have no address yet. */
  final IdentityHashMap<Object, Symbol> unresolved = new IdentityHashMap<>(0);

  LibraryReloader(ProgramFiles files) {
    this.files = files;
  }

  void save(RecordWriter out) {
    LinkedLibraries links = files.linksSoFar();
    List<String> vouched = links == null ? List.of() : List.copyOf(links.stateless().vouched());
    List<NativeLibrary> libraries = links == null ? List.of() : links.libraries();
    out.writeInt(vouched.size());
    vouched.forEach(out::writeString);
    out.writeInt(libraries.size());
    for (NativeLibrary library : libraries) {
      out.writeString(library.name());
      out.writeReference(library.caller(), "the class that loaded " + library.name());
      ByteBuffer contents = library.contents();
      byte[] bytes = new byte[contents == null ? 0 : contents.capacity()];
      if (contents != null) {
        contents.get(0, bytes);
      }
      out.writeBytes(bytes);
      if (contents == null) {
        // A library inside the project moves with the project.
        Path home = Path.of("").toAbsolutePath();
        Path path = Path.of(library.name());
        out.writeString(path.startsWith(home) ? home.relativize(path).toString() : "");
        try {
          out.writeLong(files.links().checksumOf(library.name()));
        } catch (IOException e) {
          throw new CheckpointDeclinedException(
              "native library "
                  + path
                  + " can't be read any more, so a restart could not load it; put the file back");
        }
      }
    }
  }

  /** Reads the list and opens each library, which runs none of the program's code. */
  void open(RecordReader in) {
    for (int left = in.readCount(); left > 0; left--) {
      files.links().stateless().vouched().add(in.readString());
    }
    for (int left = in.readCount(); left > 0; left--) {
      String saved = in.readString();
      Class<?> caller = in.readNullable(Class.class);
      byte[] contents = in.readBytes();
      try {
        NativeLibrary library =
            contents.length > 0 ? unpack(saved, caller, contents) : find(saved, caller, in);
        moved.put(saved, library.name());
        var _ = lookUp(saved);
        files.links().reloaded(library);
        if (caller != null) {
          forJni.add(library);
        }
      } catch (IOException e) {
        throw refusal(saved, e);
      }
    }
  }

  private NativeLibrary find(String saved, @Nullable Class<?> caller, RecordReader in)
      throws IOException {
    String relative = in.readString();
    Path here = Path.of(relative).toAbsolutePath();
    String name = !relative.isEmpty() && Files.exists(here) ? here.toString() : saved;
    if (files.links().checksumOf(name) != in.readLong()) {
      throw new RestartRefusedException(
          "native library " + name + " has changed since the checkpoint; put the old file back");
    }
    return new NativeLibrary(name, caller, null);
  }

  private NativeLibrary unpack(String saved, @Nullable Class<?> caller, byte[] contents)
      throws IOException {
    String name = moved.get(saved);
    if (name == null) {
      if (temporaries.isEmpty()) {
        temporaries.add(Files.createTempDirectory("dogear-native-").toRealPath());
      }
      Path file = temporaries.getFirst().resolve(Path.of(saved).getFileName());
      temporaries.add(Files.write(file, contents, StandardOpenOption.CREATE_NEW));
      name = file.toString();
    }
    return new NativeLibrary(name, caller, ByteBuffer.wrap(contents));
  }

  /** The name under which a library of the checkpoint is opened now. */
  String presentName(String saved) {
    return moved.getOrDefault(saved, saved);
  }

  private SymbolLookup lookUp(String saved) {
    try {
      return saved.isEmpty()
          ? Linker.nativeLinker().defaultLookup()
          : SymbolLookup.libraryLookup(presentName(saved), Arena.global());
    } catch (IllegalArgumentException e) {
      throw refusal(saved, e);
    }
  }

  /** Gives a restored symbol's segment its address, unless it has that. The libraries are open. */
  void resolve(Object segment) {
    Symbol symbol = unresolved.remove(segment);
    if (symbol != null) {
      long address =
          lookUp(symbol.library())
              .find(symbol.name())
              .orElseThrow(() -> refusal(symbol.library(), "it has no function " + symbol.name()))
              .address();
      JdkInternals.set(segment, "min", address);
      files.links().found(presentName(symbol.library()), symbol.name(), address);
    }
  }

  /** Hands the JNI libraries to their class loaders, and deletes the files that were unpacked. */
  void loadForJni() {
    try {
      for (NativeLibrary library : forJni) {
        try {
          JdkMethods.call(
              Runtime.class, "load0", Runtime.getRuntime(), library.caller(), library.name());
        } catch (UnsatisfiedLinkError e) {
          throw refusal(library.name(), e);
        }
      }
    } finally {
      temporaries.reversed().forEach(path -> path.toFile().delete());
    }
  }

  private static RestartRefusedException refusal(String library, Object cause) {
    return new RestartRefusedException(
        "native library %s was in use at the checkpoint, and can't be loaded again (%s); install it on this host"
            .formatted(library.isEmpty() ? "libc" : library, cause));
  }
}
