package io.dogear.image.jdk.statics;

import static io.dogear.base.jdk.JdkInternals.UNSAFE;
import static io.dogear.image.jdk.statics.JdkSetting.field;

import io.dogear.base.jdk.JdkInternals;
import io.dogear.image.jdk.hotspot.JdkMethods;
import io.dogear.image.jdk.threads.JdkThreads;
import java.lang.ref.Reference;
import java.net.URL;
import java.net.URLStreamHandlerFactory;
import java.time.zone.ZoneRulesProvider;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import java.util.logging.LogManager;
import org.jspecify.annotations.Nullable;

/**
 * The table of the JDK's static state that a program can change and then observe. Caches, and the
 * seeds of unseeded generators, are left out: no program can tell them from those of a new JVM.
 */
final class JdkSettings {
  private static final Predicate<@Nullable Object> NULL = Objects::isNull;
  private static final Predicate<@Nullable Object> TRUE = Boolean.TRUE::equals;
  private static final Predicate<@Nullable Object> FALSE = Boolean.FALSE::equals;
  private static final Predicate<@Nullable Object> ZERO = Integer.valueOf(0)::equals;

  /** For a field that the JDK fills on first use, and for which it offers no other class. */
  private static final Predicate<@Nullable Object> BUILT_IN =
      value -> !JdkInternals.isPrograms(value);

  private static final String HTTPS = "javax.net.ssl.HttpsURLConnection";
  private static final String SERIAL_CONFIG = "java.io.ObjectInputFilter$Config";
  private static final String KNOWN_LEVEL = "java.util.logging.Level$KnownLevel";

  private JdkSettings() {}

  /** The settings, in the order in which they are restored. */
  static List<JdkSetting> of(ClassLoader program) {
    return List.of(
        assertionStatus(program),
        SecuritySettings.providers(),
        field("java.security.IdentityScope", "scope", BUILT_IN),
        field("javax.security.auth.login.Configuration", "configuration", BUILT_IN),
        field("javax.net.ssl.SSLContext", "defaultContext", SecuritySettings::isDefaultContext),
        field(HTTPS, "defaultSSLSocketFactory", SecuritySettings::isDefaultSocketFactory),
        field(HTTPS, "defaultHostnameVerifier", BUILT_IN),
        field(SERIAL_CONFIG, "serialFilterFactory", BUILT_IN, JdkSettings::setFilterFactory),
        field("java.net.Authenticator", "theAuthenticator", NULL),
        field("java.net.CookieHandler", "cookieHandler", NULL),
        field("java.net.ResponseCache", "theResponseCache", NULL),
        field("java.net.ProxySelector", "theProxySelector", JdkSettings::isDefaultProxySelector),
        field("java.net.Socket", "factory", NULL),
        field("java.net.ServerSocket", "factory", NULL),
        field("java.net.DatagramSocket", "factory", NULL),
        field("java.net.InetAddress", "resolver", BUILT_IN),
        field(
            "java.net.URL",
            "factory",
            NULL,
            factory -> URL.setURLStreamHandlerFactory((URLStreamHandlerFactory) factory)),
        field("java.net.URLConnection", "factory", NULL),
        field("java.net.URLConnection", "fileNameMap", BUILT_IN),
        field("java.net.URLConnection", "defaultUseCaches", TRUE),
        field("java.net.URLConnection", "defaultAllowUserInteraction", FALSE),
        entries("java.net.URLConnection", "defaultCaching"),
        field("java.net.HttpURLConnection", "followRedirects", TRUE),
        field("java.sql.DriverManager", "loginTimeout", ZERO),
        field("java.sql.DriverManager", "logWriter", NULL),
        field("java.sql.DriverManager", "logStream", NULL),
        field(
            "java.nio.file.spi.FileSystemProvider",
            "installedProviders",
            all -> !(all instanceof List<?> list) || list.stream().allMatch(BUILT_IN)),
        ZipFileSystemAdapter.registered(),
        zoneRulesProviders(),
        loggingLevels(),
        loggingListeners(),
        field("jdk.internal.logger.LoggerFinderLoader", "service", BUILT_IN),
        field("java.lang.System$LoggerFinder", "service", BUILT_IN),
        field("javax.naming.spi.NamingManager", "initctx_factory_builder", NULL),
        field("com.sun.naming.internal.NamingManagerHelper", "object_factory_builder", NULL),
        ImageIoSettings.cache(),
        ImageIoSettings.plugIns(),
        highestPriority(),
        ResourceBundles.cachedFor(program),
        MBeanServers.registered(),
        field("java.util.Collections", "r", NULL),
        // What follows numbers threads and pools. It comes last, as a restore makes some.
        field("java.lang.Thread$ThreadNumbering", "next", _ -> false),
        field("java.util.concurrent.ForkJoinPool", "poolIds", _ -> false),
        counter("java.util.concurrent.Executors$DefaultThreadFactory", "poolNumber"),
        counter("java.util.concurrent.ScheduledThreadPoolExecutor", "sequencer"),
        counter("java.util.Timer", "nextSerialNumber"));
  }

  /** A final field that holds an {@code AtomicInteger} or an {@code AtomicLong}. */
  private static JdkSetting counter(String owner, String field) {
    return JdkSetting.each(
        owner + "." + field,
        owner,
        type -> List.of(JdkInternals.get(type, field, Number.class).longValue()),
        Long.class,
        value -> {
          Number counter = JdkInternals.get(JdkInternals.type(owner), field, Number.class);
          if (counter instanceof AtomicInteger narrow) {
            narrow.set(value.intValue());
          } else {
            ((AtomicLong) counter).set(value);
          }
        });
  }

  /** A final field that holds a map, which is empty at first. */
  private static JdkSetting entries(String owner, String field) {
    return JdkSetting.each(
        owner + "." + field,
        owner,
        type ->
            JdkInternals.map(type, field).isEmpty()
                ? List.of()
                : List.of(JdkInternals.map(type, field)),
        Map.class,
        saved -> JdkInternals.map(JdkInternals.type(owner), field).putAll((Map<?, ?>) saved));
  }

  /** A class loader's maps are null until the program sets a status. Reflection hides them. */
  private static JdkSetting assertionStatus(ClassLoader program) {
    long classes = UNSAFE.objectFieldOffset(ClassLoader.class, "classAssertionStatus");
    long packages = UNSAFE.objectFieldOffset(ClassLoader.class, "packageAssertionStatus");
    long others = UNSAFE.objectFieldOffset(ClassLoader.class, "defaultAssertionStatus");
    return new JdkSetting(
        "the assertion status",
        ClassLoader.class.getName(),
        _ ->
            UNSAFE.getReference(program, classes) == null
                ? List.of()
                : Arrays.asList(
                    UNSAFE.getReference(program, classes),
                    UNSAFE.getReference(program, packages),
                    UNSAFE.getBoolean(program, others)),
        values -> {
          UNSAFE.putReference(program, classes, values.get(0));
          UNSAFE.putReference(program, packages, values.get(1));
          UNSAFE.putBoolean(program, others, TRUE.test(values.get(2)));
        });
  }

  private static boolean isDefaultProxySelector(@Nullable Object selector) {
    return selector != null
        && selector.getClass().getName().equals("sun.net.spi.DefaultProxySelector");
  }

  private static void setFilterFactory(@Nullable Object factory) {
    Class<?> config = JdkInternals.type(SERIAL_CONFIG);
    JdkInternals.set(config, "serialFilterFactory", factory);
    JdkInternals.get(config, "filterFactoryNoReplace", AtomicBoolean.class).set(true);
  }

  private static JdkSetting zoneRulesProviders() {
    return new JdkSetting(
        "ZoneRulesProvider.registerProvider",
        "java.time.zone.ZoneRulesProvider",
        type -> {
          List<?> providers = JdkInternals.get(type, "PROVIDERS", List.class);
          return providers.stream().filter(BUILT_IN.negate()).toList();
        },
        providers -> {
          // This JVM has made its own instance of each provider that is listed as a service.
          List<?> registered = JdkInternals.get(ZoneRulesProvider.class, "PROVIDERS", List.class);
          registered.removeIf(BUILT_IN.negate());
          JdkInternals.map(ZoneRulesProvider.class, "ZONES").values().removeIf(BUILT_IN.negate());
          providers.forEach(each -> ZoneRulesProvider.registerProvider((ZoneRulesProvider) each));
        });
  }

  /** The levels that the program has made, which {@code Level.parse} finds by their names. */
  private static JdkSetting loggingLevels() {
    return JdkSetting.each(
        "Level.parse",
        KNOWN_LEVEL,
        type -> {
          List<Object> levels = new ArrayList<>();
          synchronized (type) {
            for (Object namesakes : JdkInternals.map(type, "nameToLevels").values()) {
              for (Object known : (Collection<?>) namesakes) {
                Object level = ((Reference<?>) known).get();
                if (level != null && !isStandardLevel(level)) {
                  levels.add(level);
                }
              }
            }
          }
          return levels;
        },
        Object.class,
        level -> JdkMethods.callStatic(KNOWN_LEVEL, "add", level));
  }

  private static JdkSetting loggingListeners() {
    return JdkSetting.each(
        "LogManager.addConfigurationListener",
        "java.util.logging.LogManager",
        type ->
            List.copyOf(
                JdkInternals.map(JdkInternals.get(type, "manager", Object.class), "listeners")
                    .keySet()),
        Runnable.class,
        listener -> LogManager.getLogManager().addConfigurationListener(listener));
  }

  private static JdkSetting highestPriority() {
    return JdkSetting.each(
        "ThreadGroup.setMaxPriority",
        ThreadGroup.class.getName(),
        _ -> List.of(JdkThreads.mainGroup().getMaxPriority()),
        Integer.class,
        priority -> JdkThreads.mainGroup().setMaxPriority(priority));
  }

  private static boolean isStandardLevel(Object level) {
    return JdkInternals.isJdks(level.getClass())
        && "sun.util.logging.resources.logging"
            .equals(JdkInternals.get(level, "resourceBundleName"));
  }
}
