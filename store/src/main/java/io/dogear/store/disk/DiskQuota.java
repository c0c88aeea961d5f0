package io.dogear.store.disk;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.dogear.base.jdk.NativeFiles;
import io.dogear.base.jdk.PosixDescriptors;
import io.dogear.base.jdk.SystemCalls;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Reads user and group quotas, which the free space does not show, with quotactl_fd(2). That takes
 * Linux 5.14, and a file system whose quotas this host's kernel keeps.
 */
final class DiskQuota {
  private static final long QUOTACTL_FD = 443;
  private static final long GET_USER_QUOTA = 0x80000700L;
  private static final long GET_GROUP_QUOTA = 0x80000701L;

  /** The size of {@code struct if_dqblk}. */
  private static final int RESULT_WORDS = 9;

  private static final long LIMIT_UNIT_BYTES = 1024;

  private DiskQuota() {}

  /** See {@link FileLayer#quotaBytes}. */
  static long bytesLeft(Path directory) throws IOException {
    int group = (int) Files.getAttribute(directory, "unix:gid");
    try (FileChannel open = FileChannel.open(directory)) {
      int descriptor = PosixDescriptors.numberOf(PosixDescriptors.of(open));
      return Math.min(
          ask(descriptor, GET_USER_QUOTA, NativeFiles.effectiveUserId()),
          ask(descriptor, GET_GROUP_QUOTA, group));
    }
  }

  private static long ask(int descriptor, long command, int id) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment result = arena.allocate(JAVA_LONG, RESULT_WORDS);
      return SystemCalls.call(QUOTACTL_FD, descriptor, command, id, result.address()) == 0
          ? bytesLeft(
              result.getAtIndex(JAVA_LONG, 0),
              result.getAtIndex(JAVA_LONG, 1),
              result.getAtIndex(JAVA_LONG, 2))
          : Long.MAX_VALUE;
    }
  }

  /** A limit of 0 is none. A soft limit counts too, as it turns hard after a while. */
  static long bytesLeft(long hardLimit, long softLimit, long usedBytes) {
    long left = Long.MAX_VALUE;
    for (long limit : new long[] {hardLimit, softLimit}) {
      if (limit > 0 && limit < Long.MAX_VALUE / LIMIT_UNIT_BYTES) {
        left = Math.min(left, Math.max(0, limit * LIMIT_UNIT_BYTES - usedBytes));
      }
    }
    return left;
  }
}
