package io.dogear.image.loader;

import java.net.URL;
import org.jspecify.annotations.Nullable;

/** What the program's loader needs from the JVM's Java agents. */
public interface AgentSupport {
  AgentSupport NONE = new AgentSupport() {};

  /** A class file as the supported agents change it, which is before Dogear's own changes. */
  default byte[] instrument(ClassLoader loader, String className, URL location, byte[] classFile) {
    return classFile;
  }

  /** A class in an agent's jar, which a plain JVM would have on the program's class path. */
  default @Nullable Class<?> agentClass(String name) {
    return null;
  }
}
