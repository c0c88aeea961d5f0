package io.dogear.image.jdk.type;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The JDK's classes whose objects are bound to one JVM: they hold a native handle, an id or an
 * offset that the JVM chose, or a field that reflection hides. An object of any other JDK class
 * holds only Java state, and a copy of its fields is a copy of the object.
 *
 * <p>A class is bound if it has native methods, or if it is named here. A class that merely refers
 * to a bound object need not be named, since a checkpoint then meets that object. {@code
 * JvmBoundClassesTest} searches the JDK's bytecode for classes that this list has missed.
 */
public final class JvmBoundClasses {
  /**
   * Packages with their subpackages, and classes with their nested classes. A name after {@code !}
   * is an exception, and the longest name that matches a class decides.
   */
  private static final Set<String> NAMES =
      words(
          """
          java.lang.Thread java.lang.ThreadGroup java.lang.ThreadLocal java.lang.ClassLoader
          java.lang.ClassValue java.lang.Module java.lang.ModuleLayer java.lang.NamedPackage
          java.lang.Process java.lang.ProcessHandleImpl java.lang.StackStreamFactory
          !java.lang.ProcessHandleImpl$Info !jdk.internal.loader.BuiltinClassLoader$1
          java.lang.ClassFrameInfo java.lang.ref.Cleaner java.lang.ref.FinalReference
          java.lang.reflect.AccessibleObject
          java.lang.invoke !java.lang.invoke.SerializedLambda
          java.io.Console java.io.FileCleanable java.io.ObjectStreamClass$FieldReflector
          java.net.Socket java.net.ServerSocket java.net.DatagramSocket java.net.SocketImpl
          java.net.InetAddress$CachedLookup java.nio.DirectByteBuffer java.nio.MappedByteBuffer
          java.nio.channels.SelectableChannel java.nio.channels.Selector java.nio.channels.FileLock
          java.util.logging.Logger
          java.util.logging.LogManager java.util.prefs.AbstractPreferences
          java.util.concurrent.atomic.AtomicIntegerFieldUpdater$AtomicIntegerFieldUpdaterImpl
          java.util.concurrent.atomic.AtomicLongFieldUpdater$CASUpdater
          java.util.concurrent.atomic.AtomicReferenceFieldUpdater$AtomicReferenceFieldUpdaterImpl
          java.util.zip.Inflater java.util.zip.Deflater

          jdk.internal.foreign !jdk.internal.foreign.layout !jdk.internal.foreign.ArenaImpl
          !jdk.internal.foreign.SlicingAllocator !jdk.internal.foreign.MemorySessionImpl
          !jdk.internal.foreign.GlobalSession !jdk.internal.foreign.FunctionDescriptorImpl
          jdk.internal.jimage jdk.internal.loader jdk.internal.misc jdk.internal.perf
          jdk.internal.platform jdk.internal.ref jdk.internal.reflect jdk.internal.vm
          !jdk.internal.misc.ThreadFlock !jdk.internal.vm.ScopedValueContainer
          !jdk.internal.vm.StackableScope !jdk.internal.vm.ThreadContainer
          !jdk.internal.vm.vector jdk.internal.event jdk.internal.net.http.HttpClientImpl
          sun.invoke sun.instrument sun.misc.Signal sun.management com.sun.management.internal
          jdk.jfr jdk.management.jfr com.sun.jmx.remote.internal

          sun.nio.ch !sun.nio.ch.ChannelInputStream !sun.nio.ch.ChannelOutputStream
          sun.nio.fs !sun.nio.fs.UnixPath !sun.nio.fs.UnixUserPrincipals
          !sun.nio.fs.UnixFileAttributes !sun.nio.fs.UnixFileKey
          !sun.nio.fs.UnixFileAttributeViews !sun.nio.fs.AbstractBasicFileAttributeView
          !sun.nio.fs.UnixFileSystem$1
          sun.rmi sun.security.pkcs11 sun.security.smartcardio sun.security.jgss.wrapper
          com.sun.media.sound sun.print

          java.awt.Component java.awt.MenuComponent java.awt.Toolkit java.awt.EventQueue
          java.awt.GraphicsEnvironment java.awt.Cursor$CursorDisposer java.awt.AWTEvent
          sun.awt !sun.awt.SunHints !sun.awt.geom !sun.awt.image !sun.awt.util
          sun.awt.image.BufImgSurfaceData javax.swing.TimerQueue javax.swing.plaf.synth.ColorType
          com.sun.imageio.plugins.jpeg.JPEGImageReader com.sun.imageio.plugins.jpeg.JPEGImageWriter
          sun.font !sun.font.AttributeMap !sun.font.AttributeValues !sun.font.CoreMetrics
          !sun.font.FontLineMetrics
          sun.java2d !sun.java2d.StateTrackableDelegate !sun.java2d.StateTracker !sun.java2d.pipe.Region
          com.sun.java.swing.plaf.gtk
          """);

  /** Classes whose native methods only compute, or ask about the class and not the object. */
  private static final Set<String> PURE_NATIVES =
      words(
          """
          java.lang.Object java.lang.Throwable java.lang.NullPointerException java.lang.Float
          java.lang.Double java.lang.StackTraceElement java.lang.ProcessEnvironment
          java.lang.ref.Reference java.lang.ref.PhantomReference
          java.util.TimeZone java.util.concurrent.atomic.AtomicLong java.util.zip.CRC32
          java.util.zip.Adler32 java.net.InetAddress java.net.Inet4Address java.net.Inet6Address
          java.lang.ProcessHandleImpl$Info java.awt.Cursor
          java.awt.image.ConvolveOp java.awt.image.AffineTransformOp
          """);

  /** These tell the JDK's C code where the class's fields are. */
  private static final Set<String> SET_UP_NATIVES = words("initIDs registerNatives");

  private JvmBoundClasses() {}

  /** Whether one of the JDK's classes is bound by its own members, whatever its superclass is. */
  static boolean contains(Class<?> type) {
    if (Throwable.class.isAssignableFrom(type)) {
      return false;
    }
    return isNamed(type.getName())
        || (!PURE_NATIVES.contains(type.getName()) && hasNativeMethod(type));
  }

  /** Whether the list names the class with this binary name. */
  static boolean isNamed(String className) {
    for (String name = className; !name.isEmpty(); name = enclosing(name)) {
      if (NAMES.contains(name) || NAMES.contains("!" + name)) {
        return NAMES.contains(name);
      }
    }
    return false;
  }

  /** The list's names, without their marks. */
  static List<String> names() {
    return Stream.concat(NAMES.stream(), PURE_NATIVES.stream())
        .map(name -> name.replace("!", ""))
        .toList();
  }

  private static String enclosing(String name) {
    return name.substring(0, Math.max(0, Math.max(name.lastIndexOf('$'), name.lastIndexOf('.'))));
  }

  private static boolean hasNativeMethod(Class<?> type) {
    for (Method method : type.getDeclaredMethods()) {
      if (Modifier.isNative(method.getModifiers()) && !SET_UP_NATIVES.contains(method.getName())) {
        return true;
      }
    }
    return false;
  }

  private static Set<String> words(String text) {
    return Set.of(text.strip().replace("\n\n", " ").replace('\n', ' ').split(" "));
  }
}
