package io.dogear.files.jdk;

/**
 * The JDK's last Java methods before the system calls that change a file or acquire native state.
 * Everything else in the JDK, and so in any library, goes through them.
 */
enum PatchSite {
  INPUT_OPEN("java/io/FileInputStream", "open", "(Ljava/lang/String;)"),
  INPUT_SHARE("java/io/FileInputStream", "<init>", "(Ljava/io/FileDescriptor;)", When.AFTER),
  OUTPUT_OPEN("java/io/FileOutputStream", "open", "(Ljava/lang/String;Z)", When.AROUND, 1),
  OUTPUT_BYTE("java/io/FileOutputStream", "write", "(I)", When.AROUND),
  OUTPUT_ARRAY("java/io/FileOutputStream", "write", "([B)", When.AROUND),
  OUTPUT_RANGE("java/io/FileOutputStream", "write", "([BII)", When.AROUND),
  RANDOM_OPEN("java/io/RandomAccessFile", "open", "(Ljava/lang/String;I)", When.AROUND),
  RANDOM_BYTE("java/io/RandomAccessFile", "write", "(I)", When.AROUND),
  RANDOM_RANGE("java/io/RandomAccessFile", "writeBytes", "([BII)", When.AROUND),
  RANDOM_RESIZE("java/io/RandomAccessFile", "setLength", "(", When.AROUND),
  FILE_CREATE("java/io/UnixFileSystem", "createFileExclusively", "(", When.AROUND),
  FILE_MKDIR("java/io/UnixFileSystem", "createDirectory", "(", When.AROUND),
  FILE_DELETE("java/io/UnixFileSystem", "delete", "(", When.AROUND),
  FILE_RENAME("java/io/UnixFileSystem", "rename", "(", When.AROUND),
  FILE_PERMISSION("java/io/UnixFileSystem", "setPermission", "(", When.AROUND),
  FILE_READ_ONLY("java/io/UnixFileSystem", "setReadOnly", "(", When.AROUND),
  FILE_TIME("java/io/UnixFileSystem", "setLastModifiedTime", "(", When.AROUND),
  FILE_MKDIRS("java/io/File", "mkdirs", "("),
  DELETE_ON_EXIT("java/io/File", "deleteOnExit", "("),
  OPEN("sun/nio/fs/UnixNativeDispatcher", "open", "(", When.AROUND, 1),
  OPEN_AT("sun/nio/fs/UnixNativeDispatcher", "openat", "(", When.AROUND),
  CHANNEL_DESCRIPTOR("sun/nio/fs/UnixChannelFactory", "open", "(", When.AFTER),
  LINK("sun/nio/fs/UnixNativeDispatcher", "link", "(", When.AROUND),
  SYMLINK("sun/nio/fs/UnixNativeDispatcher", "symlink", "(", When.AROUND),
  MKDIR("sun/nio/fs/UnixNativeDispatcher", "mkdir", "(", When.AROUND),
  RMDIR("sun/nio/fs/UnixNativeDispatcher", "rmdir", "(", When.AROUND),
  UNLINK("sun/nio/fs/UnixNativeDispatcher", "unlink", "(", When.AROUND),
  UNLINK_AT("sun/nio/fs/UnixNativeDispatcher", "unlinkat", "(", When.AROUND),
  RENAME("sun/nio/fs/UnixNativeDispatcher", "rename", "(", When.AROUND),
  RENAME_AT("sun/nio/fs/UnixNativeDispatcher", "renameat", "(", When.AROUND),
  COPY("sun/nio/fs/UnixFileSystem", "copyFile", "(", When.AROUND),
  CHMOD("sun/nio/fs/UnixNativeDispatcher", "chmod", "(", When.AROUND),
  CHMOD_OPEN("sun/nio/fs/UnixNativeDispatcher", "fchmod", "(", When.AROUND),
  CHMOD_AT("sun/nio/fs/UnixNativeDispatcher", "fchmodat", "(", When.AROUND),
  TIME_OPEN("sun/nio/fs/UnixNativeDispatcher", "futimens", "(", When.AROUND),
  TIME_AT("sun/nio/fs/UnixNativeDispatcher", "utimensat", "(", When.AROUND),
  WRITE("sun/nio/ch/UnixFileDispatcherImpl", "write", "(", When.AROUND),
  WRITE_AT("sun/nio/ch/UnixFileDispatcherImpl", "pwrite", "(", When.AROUND),
  WRITE_GATHERED("sun/nio/ch/UnixFileDispatcherImpl", "writev", "(", When.AROUND),
  SEEK("sun/nio/ch/UnixFileDispatcherImpl", "seek", "("),
  RESIZE("sun/nio/ch/UnixFileDispatcherImpl", "truncate", "(", When.AROUND),
  MAP("sun/nio/ch/UnixFileDispatcherImpl", "map", "(", When.AFTER),
  UNMAP("sun/nio/ch/UnixFileDispatcherImpl", "unmap", "("),
  LOCK("sun/nio/ch/UnixFileDispatcherImpl", "lock", "(", When.AROUND),
  TRANSFER_TO("sun/nio/ch/FileDispatcherImpl", "transferTo", "(", When.AROUND),
  TRANSFER_FROM("sun/nio/ch/FileDispatcherImpl", "transferFrom", "(", When.AROUND),
  SOCKET("sun/nio/ch/NioSocketImpl", "<init>", "(", When.AFTER),
  SELECTABLE_CHANNEL("java/nio/channels/SelectableChannel", "<init>", "(", When.AFTER),
  ASYNC_SOCKET("java/nio/channels/AsynchronousSocketChannel", "<init>", "(", When.AFTER),
  ASYNC_SERVER("java/nio/channels/AsynchronousServerSocketChannel", "<init>", "(", When.AFTER),
  JNI_OPEN("jdk/internal/loader/NativeLibraries$NativeLibraryImpl", "open", "(", When.AFTER),
  JNI_SYMBOL("jdk/internal/loader/NativeLibraries$NativeLibraryImpl", "find", "(", When.AFTER),
  LIBRARY_OPEN(
      "jdk/internal/loader/RawNativeLibraries$RawNativeLibraryImpl", "open", "(", When.AFTER),
  LIBRARY_SYMBOL(
      "jdk/internal/loader/RawNativeLibraries$RawNativeLibraryImpl", "find", "(", When.AFTER),
  LIBRARY_CLOSE("jdk/internal/loader/RawNativeLibraries$RawNativeLibraryImpl", "close", "("),
  DOWNCALL("jdk/internal/foreign/abi/AbstractLinker", "downcallHandle", "(", When.AFTER),
  SIGNAL("jdk/internal/misc/Signal", "handle", "(", When.AFTER),
  ALLOCATE("sun/misc/Unsafe", "allocateMemory", "(", When.INSTEAD),
  FREE("sun/misc/Unsafe", "freeMemory", "(", When.INSTEAD),
  REALLOCATE("sun/misc/Unsafe", "reallocateMemory", "(", When.INSTEAD),
  GLOBAL_ALLOCATE(
      "jdk/internal/foreign/SegmentFactories", "allocateNativeInternal", "(", When.INSTEAD),
  PROCESS("java/lang/ProcessBuilder", "start", "([", When.AROUND),
  CHILD_WAIT("java/lang/ProcessImpl", "waitFor", "(", When.AFTER),
  CHILD_EXIT_VALUE("java/lang/ProcessImpl", "exitValue", "(", When.AFTER),
  CHILD_ALIVE("java/lang/ProcessImpl", "isAlive", "(", When.AFTER);

  /** Where the method reports: on entry, on normal return, or on entry and on every way out. */
  enum When {
    BEFORE,
    AFTER,
    AROUND,
    /** On entry. If the hook puts a result into the array, the method returns that at once. */
    INSTEAD
  }

  final String owner;
  final String method;
  final String descriptorPrefix;
  final When when;

  /**
   * The index of the argument that says how a file is opened, or -1. The hook may change that
   * argument, or open the file itself and give the result as for {@link When#INSTEAD}.
   */
  final int modeArgument;

  PatchSite(String owner, String method, String descriptorPrefix) {
    this(owner, method, descriptorPrefix, When.BEFORE);
  }

  PatchSite(String owner, String method, String descriptorPrefix, When when) {
    this(owner, method, descriptorPrefix, when, -1);
  }

  PatchSite(String owner, String method, String descriptorPrefix, When when, int modeArgument) {
    this.owner = owner;
    this.method = method;
    this.descriptorPrefix = descriptorPrefix;
    this.when = when;
    this.modeArgument = modeArgument;
  }
}
