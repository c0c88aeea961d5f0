package io.dogear.image.jdk.statics;

import static java.util.Objects.requireNonNull;

import io.dogear.base.encoding.Decoder;
import io.dogear.base.encoding.Encoder;
import io.dogear.base.failure.CheckpointDeclinedException;
import io.dogear.base.jdk.JdkInternals;
import io.dogear.image.jdk.hotspot.JdkMethods;
import io.dogear.store.part.PartSink;
import io.dogear.store.part.PartSource;
import io.dogear.store.part.SmallParts;
import java.security.Provider;
import java.security.Security;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The security properties that the program has set, and the list of security providers. */
final class SecuritySettings {
  private static final String PART = "security-properties";
  private static final String PROVIDERS = "sun.security.jca.Providers";

  private SecuritySettings() {}

  /** Writes the properties that differ from the JDK's configuration files, if any do. */
  static void saveProperties(PartSink parts) {
    if (!JdkInternals.isInitialised(Security.class)) {
      return;
    }
    Map<Object, Object> configured = JdkInternals.map(Security.class, "initialSecurityProperties");
    Encoder out = new Encoder();
    JdkInternals.map(Security.class, "props")
        .forEach(
            (name, value) -> {
              if (!value.equals(configured.get(name))) {
                out.putString((String) name).putString((String) value);
              }
            });
    if (out.size() > 0) {
      SmallParts.write(parts, PART, out.toBytes());
    }
  }

  static void restoreProperties(PartSource parts) {
    if (parts.has(PART)) {
      Decoder in = new Decoder(SmallParts.read(parts, PART), "the security properties");
      while (in.hasMore()) {
        Security.setProperty(in.getString(), in.getString());
      }
    }
  }

  /** The providers in their order of preference. */
  static JdkSetting providers() {
    return new JdkSetting(
        "Security.getProviders()",
        PROVIDERS,
        type ->
            mayDiffer(JdkInternals.get(type, "providerList", Object.class))
                ? List.of(Security.getProviders())
                : List.of(),
        providers -> {
          Object array = providers.toArray(new Provider[0]);
          Object list = JdkMethods.callStatic("sun.security.jca.ProviderList", "newList", array);
          JdkMethods.callStatic(PROVIDERS, "setProviderList", list);
        });
  }

  /** Loading all providers is slow, and the JDK has done so before any change to their list. */
  private static boolean mayDiffer(Object list) {
    boolean differs = JdkInternals.get(list, "allLoaded", Boolean.class);
    for (Object config : JdkInternals.get(list, "configs", Object[].class)) {
      if (JdkInternals.get(config, "provider") instanceof Provider provider) {
        differs |= JdkInternals.isPrograms(provider);
        declineIfExtended(provider);
      }
    }
    return differs;
  }

  /**
   * The JDK's providers are saved by name. A service that is added with {@code put} goes to a
   * separate map.
   */
  private static void declineIfExtended(Provider provider) {
    if (JdkInternals.isJdks(provider.getClass())
        && !JdkInternals.map(provider, "legacyMap").isEmpty()) {
      throw new CheckpointDeclinedException(
          "the program has added a service to the JDK's security provider "
              + provider.getName()
              + "; put the service in a provider of its own");
    }
  }

  static boolean isDefaultContext(@Nullable Object context) {
    return context == null || isDefaultSpi(JdkInternals.get(context, "contextSpi"));
  }

  static boolean isDefaultSocketFactory(@Nullable Object factory) {
    return factory == null
        || (factory.getClass().getName().equals("sun.security.ssl.SSLSocketFactoryImpl")
            && isDefaultSpi(JdkInternals.get(factory, "context")));
  }

  private static boolean isDefaultSpi(@Nullable Object spi) {
    return requireNonNull(spi).getClass().getName().endsWith("SSLContextImpl$DefaultSSLContext");
  }
}
