package io.dogear.ckpt.runtime;

import io.dogear.ckpt.declared.saved.DeclaredCatalog;
import io.dogear.ckpt.log.MessageLog;
import java.util.Set;

/**
 * Knows which parts of a share hold the program's data. Those stay on the hosts' own disks until a
 * checkpoint is copied. All other parts are small, and the supervisor reads them to plan a restart.
 */
public final class BulkParts {
  private static final Set<String> NAMES =
      Set.of("heap.objects", "heap.fields", "heap.records", "heap.blocks", MessageLog.PART);

  private BulkParts() {}

  public static boolean isBulk(String part) {
    return NAMES.contains(part)
        || part.startsWith("array ")
        || part.startsWith(DeclaredCatalog.partOf(""));
  }
}
