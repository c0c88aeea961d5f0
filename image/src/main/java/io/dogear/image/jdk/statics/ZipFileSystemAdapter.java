package io.dogear.image.jdk.statics;

import io.dogear.base.jdk.JdkInternals;
import io.dogear.base.record.RecordReader;
import io.dogear.image.adapter.Adapter;
import java.lang.reflect.Field;
import java.nio.file.spi.FileSystemProvider;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Copies a zip file system, with the entries that it has not written to its archive yet. Only its
 * spare inflaters and deflaters, which are native, are left behind.
 */
final class ZipFileSystemAdapter extends Adapter {
  private static final String FILE_SYSTEM = "jdk.nio.zipfs.ZipFileSystem";
  private static final List<String> SPARES = List.of("inflaters", "deflaters");

  /** The file systems that were opened by a URI, and that the JDK finds again by that URI. */
  static JdkSetting registered() {
    return JdkSetting.pairs(
        "FileSystems.getFileSystem",
        FILE_SYSTEM,
        () -> {
          Map<Object, Object> open = openByPath();
          synchronized (open) {
            return new LinkedHashMap<>(open);
          }
        },
        (path, fileSystem) -> openByPath().put(path, fileSystem));
  }

  ZipFileSystemAdapter() {
    super("zip-file-system/1", FILE_SYSTEM);
  }

  private static Map<Object, Object> openByPath() {
    FileSystemProvider provider =
        FileSystemProvider.installedProviders().stream()
            .filter(each -> each.getClass().getName().equals(FILE_SYSTEM + "Provider"))
            .findAny()
            .orElseThrow();
    return JdkInternals.map(provider, "filesystems");
  }

  @Override
  public Object create(Class<?> type, RecordReader in) {
    Object fileSystem = JdkInternals.allocate(type);
    SPARES.forEach(field -> JdkInternals.set(fileSystem, field, new ArrayList<>()));
    return fileSystem;
  }

  @Override
  public boolean copies(Field field) {
    return !SPARES.contains(field.getName());
  }
}
