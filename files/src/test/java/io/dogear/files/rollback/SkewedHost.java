package io.dogear.files.rollback;

import io.dogear.store.disk.FileLayer;
import io.dogear.store.disk.FileStatus;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.function.LongSupplier;

/** Shows a disk as a host sees it whose clock is wrong. */
final class SkewedHost {
  private SkewedHost() {}

  /**
   * The disk with a clock that is this far ahead.
   *
   * @param hidden whether the disk is a network disk whose dates do not give the skew away, as if
   *     each host dated the files that it makes
   */
  static FileLayer of(FileLayer disk, long skew, boolean hidden) {
    return skew == 0 && !hidden ? disk : of(disk, () -> skew, hidden);
  }

  /** As {@link #of(FileLayer, long, boolean)}, for a clock that may be set at any time. */
  static FileLayer of(FileLayer disk, LongSupplier skew, boolean hidden) {
    return (FileLayer)
        Proxy.newProxyInstance(
            FileLayer.class.getClassLoader(),
            new Class<?>[] {FileLayer.class},
            (_, method, arguments) -> {
              Object result;
              try {
                result = method.invoke(disk, arguments);
              } catch (InvocationTargetException e) {
                throw e.getCause();
              }
              if (method.getName().equals("now")) {
                return (long) result + skew.getAsLong();
              } else if (hidden && method.getName().equals("isLocal")) {
                return false;
              } else if (hidden
                  && result instanceof FileStatus s
                  && arguments[0].toString().endsWith("probe")) {
                return new FileStatus(
                    s.type(), 0, s.modified() + skew.getAsLong(), s.mode(), 0, 0, 1, 0);
              }
              return result;
            });
  }
}
