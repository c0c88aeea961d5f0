package io.dogear.ckpt.crac.provider;

import io.dogear.ckpt.crac.CracResources;
import java.lang.ref.Reference;
import java.lang.reflect.Proxy;

/** The global context. */
public final class Context {
  Context() {}

  /** Registers the resource behind a proxy, as only that can be saved. */
  public void register(Resource proxy) {
    if (((Reference<?>) Proxy.getInvocationHandler(proxy)).get()
        instanceof org.crac.Resource resource) {
      CracResources.INSTANCE.register(resource);
    }
  }
}
