package io.dogear.image.jdk.adapter;

import io.dogear.base.failure.RestartRefusedException;
import io.dogear.base.jdk.JdkInternals;
import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.image.adapter.Adapter;
import java.nio.charset.Charset;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.spi.FileSystemProvider;
import java.security.Provider;
import java.security.Security;
import java.util.Currency;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/** Saves the objects of which a JVM has one for each name, as that name. */
final class NamedAdapter extends Adapter {
  private final ClassLoader program;

  NamedAdapter(ClassLoader program) {
    super("named/1");
    this.program = program;
  }

  @Override
  public boolean handles(Class<?> type) {
    return type == Currency.class
        || type == Properties.class
        || type == Module.class
        || type == Thread.class
        || Charset.class.isAssignableFrom(type)
        || ClassLoader.class.isAssignableFrom(type)
        || FileSystem.class.isAssignableFrom(type)
        || (JdkInternals.isJdks(type)
            && (Provider.class.isAssignableFrom(type)
                || FileSystemProvider.class.isAssignableFrom(type)));
  }

  @Override
  @SuppressWarnings("ReferenceEquality")
  public boolean takes(Object object) {
    if (object instanceof Provider provider) {
      // A new JVM has a provider that the program has removed, and lacks one that it configured.
      return !provider.getName().startsWith("SunPKCS11-");
    }
    return find(sort(object), name(object)) == object;
  }

  @Override
  public void save(Object object, RecordWriter out) {
    out.writeString(sort(object));
    out.writeString(name(object));
  }

  @Override
  public Object create(Class<?> type, RecordReader in) {
    String sort = in.readString();
    String name = in.readString();
    Object found = find(sort, name);
    if (found == null) {
      throw new RestartRefusedException(
          "the checkpoint needs the "
              + sort
              + " "
              + name
              + ", which this JVM lacks; resume with the JDK that wrote it");
    }
    return found;
  }

  private static String sort(Object object) {
    return switch (object) {
      case Currency _ -> "currency";
      case Charset _ -> "charset";
      case Provider _ -> "security provider";
      case FileSystemProvider _ -> "file system provider";
      case Properties _ -> "system properties";
      case Module module -> module.isNamed() ? "module" : "unnamed module";
      case ClassLoader _ -> "class loader";
      case FileSystem _ -> "file system";
      default -> "thread";
    };
  }

  @SuppressWarnings("ReferenceEquality")
  private String name(@Nullable Object object) {
    return switch (object) {
      case Currency currency -> currency.getCurrencyCode();
      case Charset charset -> charset.name();
      case Provider provider -> provider.getName();
      case FileSystemProvider provider -> provider.getScheme();
      case Module module -> module.isNamed() ? module.getName() : name(module.getClassLoader());
      case ClassLoader loader when loader == program -> "program";
      case ClassLoader loader when loader == ClassLoader.getSystemClassLoader() -> "system";
      case null, default -> "";
    };
  }

  private @Nullable Object find(String sort, String name) {
    return switch (sort) {
      case "system properties" -> System.getProperties();
      case "currency" -> Currency.getInstance(name);
      case "charset" -> Charset.forName(name, null);
      case "security provider" -> Security.getProvider(name);
      case "module" -> ModuleLayer.boot().findModule(name).orElse(null);
      case "unnamed module" -> loader(name).getUnnamedModule();
      case "class loader" -> loader(name);
      case "file system" -> FileSystems.getDefault();
      case "file system provider" ->
          FileSystemProvider.installedProviders().stream()
              .filter(provider -> provider.getScheme().equals(name))
              .findFirst()
              .orElse(null);
      case "thread" -> Thread.currentThread();
      default -> null;
    };
  }

  private ClassLoader loader(String name) {
    return switch (name) {
      case "program" -> program;
      case "system" -> ClassLoader.getSystemClassLoader();
      default -> ClassLoader.getPlatformClassLoader();
    };
  }
}
