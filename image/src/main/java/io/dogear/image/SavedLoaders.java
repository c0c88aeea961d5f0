package io.dogear.image;

import static java.util.Objects.requireNonNull;

import io.dogear.base.encoding.Decoder;
import io.dogear.base.encoding.Encoder;
import io.dogear.base.failure.CheckpointDeclinedException;
import io.dogear.base.failure.RestartRefusedException;
import io.dogear.base.jdk.IdentityHashes;
import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.base.record.Records;
import io.dogear.image.adapter.Adapter;
import io.dogear.image.adapter.OptionalRoot;
import io.dogear.image.jdk.hotspot.JvmClasses;
import io.dogear.image.jdk.hotspot.JvmLoaders;
import io.dogear.image.jdk.type.FieldCopyPolicy;
import io.dogear.image.loader.ClassFile;
import io.dogear.image.loader.GeneratedClasses;
import io.dogear.image.loader.LinkedSites;
import io.dogear.image.loader.LoadedClass;
import io.dogear.image.loader.LoaderRequests;
import io.dogear.image.loader.PluginFiles;
import io.dogear.image.loader.ProgramLoader;
import io.dogear.image.stack.PendingCall;
import io.dogear.store.part.PartSink;
import io.dogear.store.part.PartSource;
import io.dogear.store.part.SmallParts;
import java.io.UncheckedIOException;
import java.net.URL;
import java.security.CodeSigner;
import java.security.CodeSource;
import java.security.ProtectionDomain;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * The program's own class loaders and its {@link GeneratedClasses}, as far as a heap reaches them.
 * They are stored in a part of their own, since they must exist before any object can be read. See
 * docs/formats/image.md.
 *
 * <p>As a root, this reaches the generated classes that no object need lead to: those with a saved
 * frame, and those in the program's loader. {@link GeneratedClassAdapter} and {@link LoaderAdapter}
 * reach the rest. The root also holds the {@link LinkedSites} of the classes from the class path.
 */
final class SavedLoaders implements OptionalRoot {
  private static final String PART = "loaders";

  // The numbers of the loaders that every JVM has. The program's own have positive numbers.
  private static final int BOOT = 0;
  private static final int PLATFORM = -1;
  private static final int DOGEAR = -2;
  private static final int PROGRAM = -3;

  /** A class of a loader, by its name or its key. */
  private record ClassName(int loader, String key) {}

  @SuppressWarnings("ArrayRecordComponent") // It is never compared.
  private record StoredLoader(
      ClassName type, int parent, byte[] description, List<ClassName> delegated) {}

  private record StoredClass<F>(
      int loader,
      int number,
      String name,
      List<ClassName> host,
      int flags,
      int hash,
      String source,
      F file,
      boolean isInitialised) {}

  private final ProgramLoader program;
  private final LoaderRequests requests;
  private final PluginFiles pluginFiles;
  private final List<Class<?>> roots = new ArrayList<>();
  private final Map<Integer, byte[]> loadersReached = new TreeMap<>();
  private final Map<Integer, LoadedClass> classesReached = new TreeMap<>();
  private final Map<String, Long> filesReached = new TreeMap<>();
  private final Map<Integer, StoredLoader> storedLoaders = new TreeMap<>();
  private final List<StoredClass<ClassFile>> storedClasses = new ArrayList<>();
  private final List<String> initialised = new ArrayList<>();

  SavedLoaders(ProgramLoader program) {
    this.program = program;
    this.requests = program.generated().requests();
    this.pluginFiles = new PluginFiles(requests);
  }

  List<Adapter> adapters() {
    return List.of(new GeneratedClassAdapter(this), new LoaderAdapter(requests, this));
  }

  /**
   * Starts a heap whose frames wait at these calls. No loader of the program's runs until {@link
   * #end}.
   */
  void beginWrite(List<PendingCall> calls) {
    for (PendingCall call : calls) {
      LoadedClass owner = program.find(call.site().className());
      if (owner != null && owner.origin() != null) {
        roots.add(owner.type());
      }
    }
    if (program.generated().lastNumber() > 0) {
      roots.addAll(generatedBy(program));
    }
    requests.beginWrite();
  }

  /** Links what every checkpoint runs, even if the program defines no class. */
  void warmUp() {
    List<Adapter> _ = adapters();
    requests.beginWrite();
    end();
  }

  /** The generated classes that a loader can be asked for by name. */
  static List<Class<?>> generatedBy(ClassLoader loader) {
    return Arrays.stream(JvmClasses.definedBy(loader))
        .filter(type -> !type.isHidden() && GeneratedClasses.find(type) != null)
        .toList();
  }

  void reached(LoadedClass generated) {
    classesReached.put(requireNonNull(generated.origin()).number(), generated);
  }

  /** Notes one of the program's own loaders, and gives the classes that it needs. */
  List<Class<?>> reached(ClassLoader loader) {
    for (Class<?> unknown : program.unknownClassesOf(loader)) {
      throw new CheckpointDeclinedException(
          "a class loader whose class "
              + unknown.getName()
              + " was defined by the JDK or by native code; put the class on the class path, or use declared state");
    }
    Collection<Class<?>> delegated = requests.delegated(loader).values();
    Encoder out = new Encoder();
    put(loader.getClass(), out);
    out.putInt(numberOf(loader.getParent()));
    Encoder description = new Encoder();
    JvmLoaders.describe(loader, description);
    out.putBytes(description.toBytes()).putList(List.copyOf(delegated), type -> put(type, out));
    loadersReached.put(numberOf(loader), out.toBytes());
    filesReached.putAll(pluginFiles.fingerprints(loader));
    List<Class<?>> needed = new ArrayList<>(generatedBy(loader));
    delegated.stream().filter(type -> GeneratedClasses.find(type) != null).forEach(needed::add);
    return needed;
  }

  /** The generated classes that the heap has reached. */
  Collection<LoadedClass> classes() {
    return classesReached.values();
  }

  /** Writes the part, unless the heap has reached nothing. */
  void write(PartSink parts) {
    if (classesReached.isEmpty() && loadersReached.isEmpty()) {
      return;
    }
    Encoder out = new Encoder().putInt(program.generated().lastNumber());
    out.putList(
        List.copyOf(loadersReached.entrySet()),
        entry -> out.putInt(entry.getKey()).putRaw(entry.getValue()));
    out.putList(List.copyOf(classes()), generated -> put(generated, out));
    out.putList(
        List.copyOf(filesReached.entrySet()),
        entry -> out.putString(entry.getKey()).putLong(entry.getValue()));
    SmallParts.write(parts, PART, out.toBytes());
  }

  private void put(LoadedClass generated, Encoder out) {
    Class<?> type = generated.type();
    GeneratedClasses.Origin origin = requireNonNull(generated.origin());
    out.putInt(numberOf(type.getClassLoader())).putInt(origin.number()).putString(origin.name());
    out.putList(
        origin.host() == null ? List.<Class<?>>of() : List.<Class<?>>of(origin.host()),
        host -> put(host, out));
    out.putInt(origin.flags()).putInt(System.identityHashCode(type));
    CodeSource source = type.getProtectionDomain().getCodeSource();
    out.putString(source == null ? "" : Objects.toString(source.getLocation(), ""));
    out.putBytes(generated.original().bytes()).putByte(JvmClasses.isInitialised(type) ? 1 : 0);
  }

  private void put(Class<?> type, Encoder out) {
    LoadedClass generated = GeneratedClasses.find(type);
    out.putInt(numberOf(type.getClassLoader()))
        .putString(generated == null ? type.getName() : generated.key());
  }

  /** Forgets the heap that was written or read, and lets the program's loaders run again. */
  void end() {
    requests.endAnswers();
    for (Collection<?> each :
        List.of(
            roots,
            loadersReached.keySet(),
            classesReached.keySet(),
            filesReached.keySet(),
            storedLoaders.keySet(),
            storedClasses,
            initialised)) {
      each.clear();
    }
  }

  /** Reads the part, if there is one, and gives the keys of the classes that were initialised. */
  List<String> read(PartSource parts) {
    if (!parts.has(PART)) {
      return List.of();
    }
    Decoder in = new Decoder(SmallParts.read(parts, PART), "the program's class loaders");
    program.generated().continueAfter(in.getInt());
    storedLoaders.putAll(readLoaders(in));
    for (StoredClass<ClassFile> stored : readClasses(in, program.generated()::announce)) {
      storedClasses.add(stored);
      if (stored.isInitialised) {
        initialised.add(new GeneratedClasses.Origin(stored.number, stored.name, null, 0).key());
      }
    }
    for (int left = in.getCount(Long.BYTES); left > 0; left--) {
      pluginFiles.requireSame(in.getString(), in.getLong());
    }
    in.end();
    return List.copyOf(initialised);
  }

  /** The files of an image's generated classes. */
  static List<byte[]> classFiles(PartSource parts) {
    if (!parts.has(PART)) {
      return List.of();
    }
    Decoder in = new Decoder(SmallParts.read(parts, PART), "the program's class loaders");
    int _ = in.getInt();
    var _ = readLoaders(in);
    return readClasses(in, (_, file) -> file).stream().map(StoredClass::file).toList();
  }

  private static Map<Integer, StoredLoader> readLoaders(Decoder in) {
    Map<Integer, StoredLoader> loaders = new HashMap<>();
    for (int left = in.getCount(Integer.BYTES); left > 0; left--) {
      loaders.put(
          in.getInt(),
          new StoredLoader(
              className(in), in.getInt(), in.getBytes(), in.getList(() -> className(in))));
    }
    return loaders;
  }

  private static <F> List<StoredClass<F>> readClasses(
      Decoder in, BiFunction<String, byte[], F> fileOf) {
    List<StoredClass<F>> classes = new ArrayList<>();
    for (int left = in.getCount(Integer.BYTES); left > 0; left--) {
      int loader = in.getInt();
      int number = in.getInt();
      String name = in.getString();
      classes.add(
          new StoredClass<>(
              loader,
              number,
              name,
              in.getList(() -> className(in)),
              in.getInt(),
              in.getInt(),
              in.getString(),
              fileOf.apply(name, in.getBytes()),
              in.getByte() != 0));
    }
    return classes;
  }

  private static ClassName className(Decoder in) {
    return new ClassName(in.getInt(), in.getString());
  }

  /**
   * Makes the loaders and defines the classes that were read. The loaders lack their fields until
   * the heap is read, so each request until then is answered as it was before the checkpoint.
   */
  void define() {
    Map<String, ClassName> answers = new HashMap<>();
    storedLoaders.forEach(
        (number, loader) ->
            loader.delegated.forEach(
                type -> answers.put(number + " " + GeneratedClasses.nameIn(type.key), type)));
    requests.beginAnswers(
        (loader, name) -> {
          ClassName answer = answers.get(requests.numberOf(loader) + " " + name);
          if (answer == null && requests.runsProgramCode(loader)) {
            throw new ClassNotFoundException(name);
          }
          return answer == null ? null : find(answer);
        });
    Map<String, ProtectionDomain> domains = new HashMap<>();
    try {
      for (StoredClass<ClassFile> stored : storedClasses) {
        ClassLoader loader = requireNonNull(loader(stored.loader));
        Class<?> host = stored.host.isEmpty() ? null : find(stored.host.getFirst());
        Class<?> type =
            program
                .generated()
                .defineAgain(
                    loader,
                    new GeneratedClasses.Origin(stored.number, stored.name, host, stored.flags),
                    stored.file,
                    domains.computeIfAbsent(
                        stored.loader + " " + stored.source, _ -> domain(stored.source, loader)));
        // The JVM links a hidden class at once, which hashes it.
        IdentityHashes.replace(type, stored.hash & Integer.MAX_VALUE);
        // Nothing else keeps a hidden class alive until the heap has been read.
        roots.add(type);
      }
      for (Map.Entry<Integer, StoredLoader> entry : storedLoaders.entrySet()) {
        ClassLoader loader = loader(entry.getKey());
        for (ClassName type : entry.getValue().delegated) {
          // The JVM remembers the answer, which the loader might not give a second time.
          Class<?> _ = Class.forName(GeneratedClasses.nameIn(type.key), false, loader);
        }
      }
    } catch (ClassNotFoundException | LinkageError e) {
      throw new RestartRefusedException(
          "the classes that the program defined as it ran can't be defined again ("
              + e
              + "); resume with the class path and the JDK that wrote the checkpoint");
    }
  }

  private static ProtectionDomain domain(String source, ClassLoader loader) {
    URL location;
    try {
      location = source.isEmpty() ? null : JvmLoaders.url(source);
    } catch (UncheckedIOException unknownProtocol) {
      location = null;
    }
    return new ProtectionDomain(new CodeSource(location, (CodeSigner[]) null), null, loader, null);
  }

  private Class<?> find(ClassName name) throws ClassNotFoundException {
    return GeneratedClasses.isKey(name.key)
        ? program.classOf(name.key)
        : Class.forName(name.key, false, loader(name.loader));
  }

  /** The loader of a number, which is made if need be. */
  @Nullable ClassLoader loader(int number) throws ClassNotFoundException {
    StoredLoader stored = storedLoaders.get(number);
    if (stored != null && requests.restored(number) == null) {
      Decoder description = new Decoder(stored.description, "a class loader");
      requests.restore(
          number, JvmLoaders.make(find(stored.type), loader(stored.parent), description));
    }
    return switch (number) {
      case PLATFORM -> ClassLoader.getPlatformClassLoader();
      case DOGEAR -> SavedLoaders.class.getClassLoader();
      case PROGRAM -> program;
      default -> requests.restored(number);
    };
  }

  @SuppressWarnings("ReferenceEquality")
  int numberOf(@Nullable ClassLoader loader) {
    if (loader == null) {
      return BOOT;
    } else if (loader == program || loader == ClassLoader.getPlatformClassLoader()) {
      return loader == program ? PROGRAM : PLATFORM;
    } else if (loader == SavedLoaders.class.getClassLoader()) {
      return DOGEAR;
    } else if (!requests.isProgramsOwn(loader)) {
      throw new CheckpointDeclinedException(
          requireNonNull(FieldCopyPolicy.objection(loader.getClass())));
    }
    return requests.numberOf(loader);
  }

  @Override
  public String recordKind() {
    return "generated-classes/1";
  }

  @Override
  public void saveRecord(RecordWriter out) {
    out.writeInt(roots.size());
    for (Class<?> type : roots) {
      out.writeReference(type, "class " + type.getName());
    }
    out.writeInt(program.withLinkedSites().size());
    for (Class<?> type : program.withLinkedSites()) {
      out.writeReference(type, "class " + type.getName());
      LinkedSites.save(type, out);
    }
  }

  /** This is the last root, so the loaders have their fields and the program has its statics. */
  @Override
  public void loadRecord(RecordReader in) {
    List<?> _ = Records.readAll(in, Class.class);
    for (int left = in.readCount(); left > 0; left--) {
      LinkedSites.load(in.read(Class.class), in);
    }
    end();
  }
}
