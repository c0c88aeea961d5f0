package io.dogear.image.loader;

import io.dogear.base.jdk.IdentityHashes;
import io.dogear.image.jdk.hotspot.DefinitionHooks;
import io.dogear.image.jdk.hotspot.JvmClasses;
import io.dogear.image.jdk.hotspot.ReflectionFilter;
import io.dogear.image.jdk.type.ClassOrigin;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Proxy;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.security.CodeSigner;
import java.security.CodeSource;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassReader;

/**
 * Loads the program. It sees the JDK, Dogear's own classes and its class path, in that order, and
 * none of the libraries that Dogear uses.
 */
public final class ProgramLoader extends URLClassLoader {
  private static final ClassLoader DOGEAR = ProgramLoader.class.getClassLoader();
  private static final ClassLoader JDK = getPlatformClassLoader();

  /** A smaller resource is read whole, so that its stream can be saved wherever it came from. */
  private static final long MAX_BUFFERED_BYTES = 16 << 20;

  static {
    registerAsParallelCapable();
  }

  private final Map<String, LoadedClass> loaded = new ConcurrentHashMap<>();
  private final Map<String, UnaryOperator<byte[]>> patches = new ConcurrentHashMap<>();
  final ProgramHost host;
  private final ClassPath classPath;
  private final ClassPathResources resources;
  private final @Nullable ProgramLoader original;
  private final Set<Class<?>> withLinkedSites = ConcurrentHashMap.newKeySet();
  private final GeneratedClasses generated = new GeneratedClasses(this);
  private final @Nullable ScratchDefinitions scratchDefinitions;
  private volatile @Nullable Consumer<byte[]> observer;
  volatile BuildMapping mapping = BuildMapping.NONE;
  private volatile @Nullable String addedMembersTake;
  private volatile AgentSupport agents = AgentSupport.NONE;

  /** Nothing is delegated to the parent, but services such as the compiler are found through it. */
  ProgramLoader(ClassPath classPath, ProgramHost host, @Nullable ProgramLoader original) {
    super(new URL[0], DOGEAR);
    if (original == null) {
      IdentityHashes.pinLoader(this);
    }
    this.classPath = classPath;
    this.resources = new ClassPathResources(classPath);
    this.host = host;
    this.original = original;
    this.scratchDefinitions = original == null ? null : new ScratchDefinitions(original, this);
  }

  /** Whether a class is a program's, and would come back in a new JVM by its name alone. */
  public static boolean defined(Class<?> type) {
    return type.getClassLoader() instanceof ProgramLoader loader && loader.find(type) != null;
  }

  /** What is known of a class, or null unless it came from the class path or is generated. */
  public @Nullable LoadedClass find(Class<?> type) {
    LoadedClass known = type.getClassLoader() == this ? loaded.get(type.getName()) : null;
    return known != null ? known : GeneratedClasses.find(type);
  }

  /** What is known of the class of this name or key, or null unless it has loaded. */
  public @Nullable LoadedClass find(String className) {
    return GeneratedClasses.isKey(className) ? generated.find(className) : loaded.get(className);
  }

  /** The class of a name or a {@linkplain LoadedClass#key key}, which is loaded if need be. */
  public Class<?> classOf(String key) throws ClassNotFoundException {
    if (!GeneratedClasses.isKey(key)) {
      return Class.forName(key, false, this);
    }
    LoadedClass known = (original == null ? this : original).find(key);
    if (known == null) {
      throw new ClassNotFoundException(key);
    }
    return scratchDefinitions == null ? known.type() : scratchDefinitions.copyOf(known.type());
  }

  /** Whether the program has a class of this name, and each such class has polls. */
  public boolean hasPolls(String className) {
    List<LoadedClass> named = new ArrayList<>(generated.all());
    named.removeIf(each -> !each.type().getName().equals(className));
    LoadedClass known = loaded.get(className);
    if (known != null) {
      named.add(known);
    }
    return !named.isEmpty() && named.stream().allMatch(LoadedClass::hasPolls);
  }

  /** The classes from the class path that have {@link LinkedSites}, as a live view. */
  public Set<Class<?>> withLinkedSites() {
    return withLinkedSites;
  }

  /** The classes that the program defines as it runs. */
  public GeneratedClasses generated() {
    return generated;
  }

  /** The classes that have come from the class path so far, as a live view. */
  public Collection<LoadedClass> classes() {
    return Collections.unmodifiableCollection(loaded.values());
  }

  /** The classes that a loader has defined unseen, such as through JNI. They can't be saved. */
  public List<Class<?>> unknownClassesOf(ClassLoader loader) {
    List<Class<?>> unknown = new ArrayList<>();
    for (Class<?> type : JvmClasses.definedBy(loader)) {
      if (!type.isHidden() && find(type) == null && !Proxy.isProxyClass(type)) {
        unknown.add(type);
      }
    }
    return unknown;
  }

  /**
   * Another loader of the same class files, in which no class is loaded, patched or observed yet.
   */
  public ProgramLoader scratchLoader() {
    return new ProgramLoader(classPath, host, this);
  }

  /** Changes a class's file when it loads. The class must not have loaded yet. */
  public void patch(String className, UnaryOperator<byte[]> change) {
    if (loaded.containsKey(className)) {
      throw new IllegalStateException(className + " was loaded before it could be patched");
    }
    patches.put(className, change);
  }

  /** Hides from the program's reflection the members that patches add, which take this class. */
  public void hideMembersTaking(Class<?> type) {
    addedMembersTake = type.getName();
  }

  private static boolean reflectsOnPrivateMembers(byte[] classFile) {
    String text = new String(classFile, StandardCharsets.ISO_8859_1);
    return text.contains("getDeclaredMethods") || text.contains("getDeclaredConstructors");
  }

  /** Has the classes that load from now on changed by the JVM's agents. */
  public void useAgents(AgentSupport newAgents) {
    agents = newAgents;
  }

  private AgentSupport agents() {
    return original == null ? agents : original.agents();
  }

  /** A class's file as the JVM's agents change it. */
  public byte[] instrumented(String className, ClassFile file) {
    byte[] code = file.instrumented;
    if (code == null) {
      code = agents().instrument(this, className, file.location, file.bytes());
      file.instrumented = code;
    }
    return code;
  }

  /** Shows each class file to an observer before the class is defined. */
  public void observe(Consumer<byte[]> newObserver) {
    observer = newObserver;
  }

  /** The file that a class of the program came or would come from, or null. Loads nothing. */
  public @Nullable ClassFile classFile(String className) {
    LoadedClass known = loaded.get(className);
    if (known != null) {
      return known.original();
    }
    if (original != null) {
      return original.classFile(className);
    }
    List<ClassPathFile> found = resources.find(pathOf(className), false);
    if (found.isEmpty()) {
      return null;
    }
    ClassPathEntry origin = found.getFirst().origin();
    try {
      return new ClassFile(found.getFirst().bytes(), origin.url(), origin.manifest());
    } catch (IOException e) {
      throw new ProgramLoadException(
          "can't read the class "
              + className
              + " in "
              + origin.location
              + ". Was it rebuilt just now? Run the command again",
          e);
    }
  }

  private static String pathOf(String className) {
    return className.replace('.', '/').concat(".class");
  }

  /** The files of the class path, and which of them the program has asked for. */
  public ClassPathResources resources() {
    return resources;
  }

  /** The internal name of a class's superclass, or null. Loads none of the program's classes. */
  public @Nullable String superclassOf(String internalName) {
    String name = internalName.replace('/', '.');
    Class<?> outside = outside(name);
    if (outside != null) {
      Class<?> parent = outside.getSuperclass();
      return parent == null ? null : parent.getName().replace('.', '/');
    }
    ClassFile file = anyClassFile(name);
    return file == null ? null : new ClassReader(file.bytes()).getSuperName();
  }

  /** As {@link #classFile}, or else the file of the newest generated class of that name. */
  @Nullable ClassFile anyClassFile(String className) {
    ClassFile file = classFile(className);
    return file != null ? file : (original == null ? this : original).generated.newest(className);
  }

  @Override
  protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
    synchronized (getClassLoadingLock(name)) {
      Class<?> type = findLoadedClass(name);
      if (type == null) {
        type = outside(name);
      }
      return type != null ? type : findClass(name);
    }
  }

  private @Nullable Class<?> outside(String name) {
    boolean shared = ClassOrigin.isInProductPackage(name) || host.shares(name);
    try {
      return (shared ? DOGEAR : JDK).loadClass(name);
    } catch (ClassNotFoundException _) {
      return null;
    }
  }

  @Override
  protected Class<?> findClass(String name) throws ClassNotFoundException {
    Class<?> running = original == null ? null : original.findLoadedClass(name);
    if (scratchDefinitions != null && running != null && GeneratedClasses.find(running) != null) {
      return scratchDefinitions.copyOf(running);
    }
    ClassFile file = host.reserves(name) ? null : classFile(name);
    if (file == null) {
      Class<?> ofAgent = agents().agentClass(name);
      if (ofAgent != null) {
        return ofAgent;
      } else if (!host.reserves(name)) {
        // The program may act on the absence of a class, so a restart compares that too.
        var _ = resources.lookUp(pathOf(name), false);
      }
      throw new ClassNotFoundException(name);
    }

    byte[] withPolls = PollInserter.insert(instrumented(name, file));
    byte[] bytes = rewrite(file, withPolls, name);
    describePackage(name, file);
    CodeSource source = new CodeSource(file.location, (CodeSigner[]) null);
    Class<?> type = defineUnseen(name, bytes, source);
    loaded.put(
        name,
        new LoadedClass(
            type, file, bytes, withPolls.length != instrumented(name, file).length, null));
    return type;
  }

  /**
   * The hook on {@code defineClass} must not take a class of the class path for a generated one.
   */
  private Class<?> defineUnseen(String name, byte[] bytes, CodeSource source) {
    DefinitionHooks.letPass(bytes);
    try {
      return defineClass(name, bytes, 0, bytes.length, source);
    } finally {
      DefinitionHooks.passed(bytes);
    }
  }

  /**
   * The class file to define, given the original with its polls and the key of its patch, if any.
   */
  byte[] rewrite(ClassFile file, byte[] withPolls, @Nullable String key) {
    Consumer<byte[]> currentObserver = observer;
    if (currentObserver != null) {
      currentObserver.accept(file.bytes());
    }
    if (addedMembersTake != null && reflectsOnPrivateMembers(file.bytes())) {
      ReflectionFilter.hideMembersTaking(addedMembersTake);
    }
    return generated.hooked(
        CallRewriter.rewrite(withPolls, key == null ? null : patches.get(key), this));
  }

  private synchronized void describePackage(String className, ClassFile file) {
    String name = className.substring(0, Math.max(0, className.lastIndexOf('.')));
    if (file.manifest != null && !name.isEmpty() && getDefinedPackage(name) == null) {
      definePackage(name, file.manifest, file.location);
    }
  }

  @Override
  public @Nullable URL getResource(String name) {
    URL url = JDK.getResource(name);
    return url != null ? url : findResource(name);
  }

  @Override
  public Enumeration<URL> getResources(String name) throws IOException {
    List<URL> urls = Collections.list(JDK.getResources(name));
    urls.addAll(Collections.list(findResources(name)));
    return Collections.enumeration(urls);
  }

  @Override
  public @Nullable URL findResource(String name) {
    List<ClassPathFile> found = resources.lookUp(name, false);
    try {
      return found.isEmpty() ? null : found.getFirst().url();
    } catch (IOException e) {
      throw ClassPathResources.unreadable(found.getFirst().origin(), e);
    }
  }

  @Override
  public Enumeration<URL> findResources(String name) throws IOException {
    List<URL> urls = new ArrayList<>();
    for (ClassPathFile file : resources.lookUp(name, true)) {
      urls.add(file.url());
    }
    return Collections.enumeration(urls);
  }

  @Override
  public @Nullable InputStream getResourceAsStream(String name) {
    InputStream ofJdk = JDK.getResourceAsStream(name);
    List<ClassPathFile> found = ofJdk == null ? resources.lookUp(name, false) : List.of();
    if (found.isEmpty()) {
      return ofJdk;
    }
    ClassPathFile file = found.getFirst();
    try {
      if (file.size() > MAX_BUFFERED_BYTES || file.isDirectory()) {
        return file.url().openStream();
      }
      return new ByteArrayInputStream(file.bytes());
    } catch (IOException e) {
      // As any class loader answers for a resource that it can't open.
      return null;
    }
  }

  @Override
  public URL[] getURLs() {
    return classPath.entries().stream().map(ClassPathEntry::url).toArray(URL[]::new);
  }

  /** Does nothing: the system loader of a plain JVM can't be closed either. */
  @Override
  public void close() {}

  /** Closes the jars, after which no more classes can load. */
  public void release() throws IOException {
    super.close();
    if (original != null) {
      // A scratch loader reads the jars of the loader that it was made from.
      return;
    }
    for (ClassPathEntry entry : classPath.entries()) {
      entry.close();
    }
  }
}
