package io.dogear.ckpt.runtime;

import io.dogear.ckpt.clock.ClockStandIns;
import io.dogear.ckpt.clock.UsageStandIns;
import io.dogear.image.adapter.Singleton;
import io.dogear.image.loader.ProgramHost;
import io.dogear.messaging.dialect.Linkage;
import java.util.List;
import org.crac.Core;

/** Links a program to the MPI classes, to {@code org.crac} and to its rank's clocks. */
public enum MpiProgramHost implements ProgramHost {
  /** It has no state. */
  INSTANCE;

  @Override
  public boolean shares(String className) {
    return className.startsWith("org.crac.");
  }

  @Override
  public boolean reserves(String className) {
    return Linkage.isProvided(className);
  }

  @Override
  public boolean changesFieldsOf(byte[] classFile) {
    return Linkage.needsFixing(classFile);
  }

  @Override
  public String fieldDescriptor(String owner, String name, String descriptor) {
    return Linkage.fieldDescriptor(owner, name, descriptor);
  }

  @Override
  public Class<?> clockStandIns() {
    return ClockStandIns.class;
  }

  @Override
  public Class<?> usageStandIns() {
    return UsageStandIns.class;
  }

  @Override
  public List<String> jvmFlags() {
    return JvmFlags.required();
  }

  @Override
  public List<Singleton> singletons() {
    // A method reference would load org.crac in a job that does not use it.
    return List.of(
        new Singleton(
            "crac-context", "org.crac.GlobalContextWrapper", () -> Core.getGlobalContext()));
  }
}
