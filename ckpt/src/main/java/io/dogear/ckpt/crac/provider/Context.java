package io.dogear.ckpt.crac.provider;

import io.dogear.ckpt.runtime.RankRuntime;
import java.lang.ref.Reference;
import java.lang.reflect.Proxy;

/** The global context. */
public final class Context {
  Context() {}

  /** Registers the resource behind a proxy, since the proxy itself can't be saved. */
  public void register(Resource proxy) {
    RankRuntime runtime = RankRuntime.current();
    if (runtime != null
        && ((Reference<?>) Proxy.getInvocationHandler(proxy)).get()
            instanceof org.crac.Resource resource) {
      runtime.crac().register(resource);
    }
  }
}
