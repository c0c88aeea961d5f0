package io.dogear.ckpt.environment.jdk;

import static java.util.Objects.requireNonNull;

import io.dogear.ckpt.Declined;
import io.dogear.ckpt.encoding.Decoder;
import io.dogear.ckpt.encoding.Encoder;
import io.dogear.ckpt.jvm.Internals;
import io.dogear.ckpt.part.PartSink;
import io.dogear.ckpt.part.PartSource;
import io.dogear.ckpt.part.SmallParts;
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
    if (!Internals.isInitialised(Security.class)) {
      return;
    }
    Map<Object, Object> configured = Internals.map(Security.class, "initialSecurityProperties");
    Encoder out = new Encoder();
    Internals.map(Security.class, "props")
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
            mayDiffer(Internals.get(type, "providerList", Object.class))
                ? List.of(Security.getProviders())
                : List.of(),
        providers -> {
          Object list =
              Internals.call(
                  Internals.method(Internals.type("sun.security.jca.ProviderList"), "newList", 1)
                      .asFixedArity(),
                  (Object) providers.toArray(new Provider[0]));
          Internals.call(Internals.method(Internals.type(PROVIDERS), "setProviderList", 1), list);
        });
  }

  /** Loading all providers is slow, and the JDK has done so before any change to their list. */
  private static boolean mayDiffer(Object list) {
    boolean differs = Internals.get(list, "allLoaded", Boolean.class);
    for (Object config : Internals.get(list, "configs", Object[].class)) {
      if (Internals.get(config, "provider") instanceof Provider provider) {
        differs |= Internals.isPrograms(provider);
        declineIfExtended(provider);
      }
    }
    return differs;
  }

  /** The JDK's providers are saved by name. They keep what is added with {@code put} apart. */
  private static void declineIfExtended(Provider provider) {
    if (Internals.isJdks(provider.getClass()) && !Internals.map(provider, "legacyMap").isEmpty()) {
      throw new Declined(
          "the program has added a service to the JDK's security provider "
              + provider.getName()
              + "; put the service in a provider of its own");
    }
  }

  static boolean isDefaultContext(@Nullable Object context) {
    return context == null || isDefaultSpi(Internals.get(context, "contextSpi"));
  }

  static boolean isDefaultSocketFactory(@Nullable Object factory) {
    return factory == null
        || (factory.getClass().getName().equals("sun.security.ssl.SSLSocketFactoryImpl")
            && isDefaultSpi(Internals.get(factory, "context")));
  }

  private static boolean isDefaultSpi(@Nullable Object spi) {
    return requireNonNull(spi).getClass().getName().endsWith("SSLContextImpl$DefaultSSLContext");
  }
}
