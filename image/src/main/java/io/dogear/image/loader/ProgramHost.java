package io.dogear.image.loader;

import io.dogear.image.adapter.Singleton;
import java.util.List;

/**
 * What this module needs to know of the runtime that the program calls into. The runtime lies in
 * the modules above, so it hands this to the {@link Program} and to the JVM's environment.
 */
public interface ProgramHost {
  /** Whether the program gets a library's class from Dogear's class path, if that has the class. */
  boolean shares(String className);

  /** Whether a class may come only from Dogear, even if the program's class path has a copy. */
  boolean reserves(String className);

  /** False if {@link #fieldDescriptor} is sure to change nothing in this class file. */
  boolean changesFieldsOf(byte[] classFile);

  /** The descriptor with which a field instruction links. The owner is an internal name. */
  String fieldDescriptor(String owner, String name, String descriptor);

  /** The class whose static methods the program calls in place of the JDK's clock and sleeps. */
  Class<?> clockStandIns();

  /** The class whose static methods the program calls to read uptime and CPU time. */
  Class<?> usageStandIns();

  /** The JVM options that Dogear needs, which are not saved among the user's options. */
  List<String> jvmFlags();

  /** The objects of shared libraries of which every JVM has its own. */
  List<Singleton> singletons();
}
