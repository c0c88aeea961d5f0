package io.dogear.image.jdk.statics;

import static java.util.Objects.requireNonNull;

import io.dogear.base.jdk.JdkInternals;
import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.image.adapter.Adapter;
import java.lang.reflect.Field;
import java.nio.file.spi.FileSystemProvider;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Copies a zip file system, with the entries that it has not written to its archive yet. Only its
 * spare inflaters and deflaters, which are native, are left behind.
 */
final class ZipFileSystemAdapter implements Adapter {
  private static final String FILE_SYSTEM = "jdk.nio.zipfs.ZipFileSystem";
  private static final List<String> SPARES = List.of("inflaters", "deflaters");

  /** The file systems that were opened by a URI, and that the JDK finds again by that URI. */
  static JdkSetting registered() {
    return new JdkSetting(
        "FileSystems.getFileSystem",
        FILE_SYSTEM,
        _ -> {
          List<Object> entries = new ArrayList<>();
          Map<Object, Object> open = openByPath();
          synchronized (open) {
            open.forEach((path, fileSystem) -> entries.addAll(List.of(path, fileSystem)));
          }
          return entries;
        },
        entries -> {
          for (int i = 0; i < entries.size(); i += 2) {
            openByPath().put(requireNonNull(entries.get(i)), requireNonNull(entries.get(i + 1)));
          }
        });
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
  public String kind() {
    return "zip-file-system/1";
  }

  @Override
  public boolean handles(Class<?> type) {
    return type.getName().equals(FILE_SYSTEM);
  }

  @Override
  public void save(Object object, RecordWriter out) {}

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
