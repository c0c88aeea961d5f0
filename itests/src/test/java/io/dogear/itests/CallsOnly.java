package io.dogear.itests;

import org.crac.Context;
import org.crac.Core;
import org.crac.Resource;

/** A resource that does nothing. A rank that has a resource is saved only inside its calls. */
public final class CallsOnly implements Resource {
  /** The context holds its resources weakly. */
  private static final CallsOnly INSTANCE = new CallsOnly();

  private CallsOnly() {}

  public static void register() {
    Core.getGlobalContext().register(INSTANCE);
  }

  @Override
  public void beforeCheckpoint(Context<? extends Resource> context) {}

  @Override
  public void afterRestore(Context<? extends Resource> context) {}
}
