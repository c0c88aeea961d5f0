package io.dogear.image.jdk.agent;

import io.dogear.base.jdk.JvmArguments;
import io.dogear.image.loader.AgentSupport;
import io.dogear.image.loader.ProgramLoader;
import java.io.File;
import java.io.IOException;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.IllegalClassFormatException;
import java.net.JarURLConnection;
import java.net.URISyntaxException;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.CodeSource;
import java.security.ProtectionDomain;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The agents that a rank's JVM has started with {@code -javaagent}.
 *
 * <p>An agent that only looks on is part of the environment, and starts anew with each JVM. An
 * agent that rewrites the program's classes keeps state that no checkpoint holds, and its code is
 * not the code by which Dogear reads the stack. So it declines checkpoints, unless it is {@link
 * Jacoco}.
 */
public final class JavaAgents implements AgentSupport {
  private static final String OPTION = "-javaagent:";

  /**
   * The JVM adds agents to Dogear's class path. The system class loader is the program's by now.
   */
  private static final ClassLoader AGENTS_LOADER = JavaAgents.class.getClassLoader();

  private static volatile @Nullable JavaAgents installed;

  private final List<String> jars;
  private volatile @Nullable Jacoco jacoco;
  private volatile @Nullable ClassFileTransformer jacocosTransformer;

  /** The first class of the program's that each transformer has rewritten, by its class. */
  private final Map<Class<?>, String> rewriters = new ConcurrentHashMap<>();

  private JavaAgents(List<String> jars) {
    this.jars = jars;
  }

  /**
   * Starts to watch the agents, if there are any. None of the program's classes may have loaded.
   */
  public static void install(ProgramLoader loader) {
    List<String> jars = new ArrayList<>();
    for (String option : JvmArguments.all()) {
      if (option.startsWith(OPTION)) {
        jars.add(option.substring(OPTION.length()).split("=", 2)[0]);
      }
    }
    if (!jars.isEmpty()) {
      JavaAgents agents = new JavaAgents(jars);
      agents.watch();
      installed = agents;
      loader.useAgents(agents);
    }
  }

  private void watch() {
    UnaryOperator<ClassFileTransformer> wrap = Watched::new;
    var _ = wrap.apply(new ClassFileTransformer() {});
    TransformerHook.install(wrap);
    ClassFileTransformer transformer = jacocosTransformer;
    jacoco = transformer == null ? null : new Jacoco(transformer);
  }

  /** Null unless this JVM runs under JaCoCo. */
  static @Nullable Jacoco jacoco() {
    JavaAgents agents = installed;
    return agents == null ? null : agents.jacoco;
  }

  /** Says for each agent that has rewritten a class of the program's which class that was. */
  static List<String> rewritings() {
    JavaAgents agents = installed;
    List<String> found = new ArrayList<>();
    if (agents != null) {
      agents.rewriters.forEach(
          (transformer, name) ->
              found.add(
                  "the Java agent " + agents.jarOf(transformer) + " has rewritten class " + name));
    }
    return found;
  }

  private String jarOf(Class<?> transformer) {
    CodeSource source = transformer.getProtectionDomain().getCodeSource();
    String location = source == null ? "" : String.valueOf(source.getLocation());
    List<String> names = jars.stream().map(jar -> new File(jar).getName()).toList();
    return names.stream()
        .filter(name -> location.endsWith("/" + name))
        .findAny()
        .orElse(String.join(" or ", names));
  }

  @Override
  public byte[] instrument(ClassLoader loader, String className, URL location, byte[] classFile) {
    Jacoco coverage = jacoco;
    return coverage == null
        ? classFile
        : coverage.instrument(loader, className, location, classFile);
  }

  @Override
  public @Nullable Class<?> agentClass(String name) {
    try {
      URL url = AGENTS_LOADER.getResource(name.replace('.', '/') + ".class");
      if (url != null && url.openConnection() instanceof JarURLConnection entry) {
        for (String jar : jars) {
          if (Files.isSameFile(Path.of(jar), Path.of(entry.getJarFileURL().toURI()))) {
            return AGENTS_LOADER.loadClass(name);
          }
        }
      }
      return null;
    } catch (IOException | URISyntaxException | ClassNotFoundException e) {
      return null;
    }
  }

  /** One call of an agent's transformer. */
  private final class Watched implements ClassFileTransformer {
    private final ClassFileTransformer agent;

    Watched(ClassFileTransformer agent) {
      this.agent = agent;
    }

    @Override
    @SuppressWarnings("ReferenceEquality")
    public byte @Nullable [] transform(
        Module module,
        @Nullable ClassLoader loader,
        @Nullable String name,
        @Nullable Class<?> redefined,
        ProtectionDomain domain,
        byte[] classFile)
        throws IllegalClassFormatException {
      String type = agent.getClass().getName();
      boolean isJacoco =
          type.startsWith("org.jacoco.agent.") && type.endsWith(".CoverageTransformer");
      if (isJacoco) {
        jacocosTransformer = agent;
      }
      if (loader == null
          || loader == ClassLoader.getPlatformClassLoader()
          || loader == AGENTS_LOADER) {
        return agent.transform(module, loader, name, redefined, domain, classFile);
      } else if (isJacoco) {
        // The program's loader has asked JaCoCo already.
        return null;
      }
      byte[] before = classFile.clone();
      byte[] after = agent.transform(module, loader, name, redefined, domain, classFile);
      if (!Arrays.equals(after == null ? classFile : after, before)) {
        rewriters.putIfAbsent(agent.getClass(), String.valueOf(name).replace('/', '.'));
      }
      return after;
    }
  }
}
