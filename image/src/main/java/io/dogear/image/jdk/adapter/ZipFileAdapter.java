package io.dogear.image.jdk.adapter;

import io.dogear.base.jdk.JdkInternals;
import java.util.ArrayDeque;

/**
 * Leaves behind the spare inflaters of a {@code ZipFile} or {@code JarFile}. The rest is plain data
 * around an open file.
 */
final class ZipFileAdapter extends RebuildingAdapter {
  ZipFileAdapter() {
    super("zip-file/1", "java.util.zip.ZipFile$CleanableResource", "inflaterCache");
  }

  @Override
  public void restored(Object resource) {
    if (JdkInternals.get(resource, "zsrc") != null) {
      JdkInternals.set(resource, "inflaterCache", new ArrayDeque<>());
    }
  }
}
