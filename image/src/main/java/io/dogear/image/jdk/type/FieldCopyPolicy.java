package io.dogear.image.jdk.type;

import io.dogear.base.jdk.JdkInternals;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether a copy of an object's fields is a copy of the object. That holds for the
 * program's classes, unless they have native state. Of the JDK's classes, it holds only for those
 * that are listed here.
 */
public final class FieldCopyPolicy {
  private static final String RESOURCE =
      "drop it before MPI calls, or close and reopen it in an org.crac.Resource";

  /** Packages whose classes keep all their state in their fields, but for the exceptions below. */
  private static final Set<String> PACKAGES =
      words(
          """
          java.lang.constant java.math java.nio.charset java.text java.time java.time.chrono
          java.time.format java.time.temporal java.time.zone java.util java.util.concurrent
          java.util.concurrent.atomic java.util.concurrent.locks java.util.function
          java.util.random java.util.regex java.util.stream java.awt.geom jdk.internal.random
          jdk.internal.util jdk.internal.util.random jdk.internal.math jdk.internal.foreign.layout
          jdk.internal.icu.impl jdk.internal.icu.text jdk.internal.icu.util sun.nio.cs sun.text
          sun.util.calendar sun.util.locale sun.reflect.annotation sun.reflect.generics.factory
          sun.reflect.generics.reflectiveObjects sun.reflect.generics.repository
          sun.reflect.generics.scope sun.reflect.generics.tree
          javax.management javax.management.openmbean jdk.nio.zipfs java.util.zip java.util.jar
          """);

  /** Classes in those packages, with their nested classes, that have state elsewhere. */
  private static final Set<String> EXCEPTIONS =
      words(
          """
          sun.util.calendar.JulianCalendar sun.util.calendar.LocalGregorianCalendar
          java.util.ServiceLoader java.util.zip.ZipFile
          jdk.nio.zipfs.ZipFileSystemProvider
          java.util.concurrent.StructuredTaskScopeImpl
          java.util.concurrent.atomic.AtomicIntegerFieldUpdater$AtomicIntegerFieldUpdaterImpl
          java.util.concurrent.atomic.AtomicLongFieldUpdater$CASUpdater
          java.util.concurrent.atomic.AtomicReferenceFieldUpdater$AtomicReferenceFieldUpdaterImpl
          """);

  /** Classes in other packages, with their nested classes. */
  private static final Set<String> CLASSES =
      words(
          """
          java.lang.Object java.lang.Record java.lang.Enum java.lang.Number java.lang.Boolean
          java.lang.Byte java.lang.Character java.lang.Short java.lang.Integer java.lang.Long
          java.lang.Float java.lang.Double java.lang.AbstractStringBuilder java.lang.StringBuilder
          java.lang.StringBuffer java.lang.StringLatin1 java.lang.StringUTF16 java.lang.CharSequence
          java.lang.StackTraceElement java.lang.Runtime$Version java.lang.ProcessBuilder
          java.lang.ScopedValue java.lang.ProcessEnvironment java.lang.System$LoggerFinder
          java.lang.ref.Reference java.lang.ref.WeakReference java.lang.ref.SoftReference
          java.lang.ref.PhantomReference java.lang.ref.ReferenceQueue java.lang.reflect.Proxy
          java.lang.reflect.Parameter java.lang.invoke.SerializedLambda
          java.io.InputStream java.io.OutputStream java.io.Reader java.io.Writer java.io.File
          java.io.FilterInputStream java.io.FilterOutputStream java.io.FilterReader
          java.io.FilterWriter java.io.BufferedInputStream java.io.BufferedOutputStream
          java.io.BufferedReader java.io.BufferedWriter java.io.ByteArrayInputStream
          java.io.ByteArrayOutputStream java.io.CharArrayReader java.io.CharArrayWriter
          java.io.StringReader java.io.StringWriter java.io.DataInputStream java.io.DataOutputStream
          java.io.InputStreamReader java.io.OutputStreamWriter java.io.FileReader java.io.FileWriter
          java.io.PrintStream java.io.PrintWriter java.io.LineNumberReader java.io.PushbackReader
          java.io.PushbackInputStream java.io.SequenceInputStream java.io.StreamTokenizer
          java.io.ObjectInputStream java.io.ObjectOutputStream
          java.net.URI java.net.InetAddress java.net.Inet4Address java.net.Inet6Address
          java.net.SocketAddress java.net.InetSocketAddress
          java.net.Authenticator java.net.PasswordAuthentication java.net.CookieHandler
          java.net.CookieManager java.net.CookiePolicy java.net.InMemoryCookieStore
          java.net.HttpCookie java.net.ProxySelector java.net.Proxy java.net.ResponseCache
          java.net.URLStreamHandler java.net.ContentHandler
          javax.imageio.spi.IIOServiceProvider javax.imageio.spi.ImageReaderWriterSpi
          javax.imageio.spi.ImageReaderSpi javax.imageio.spi.ImageWriterSpi
          javax.imageio.spi.ImageInputStreamSpi javax.imageio.spi.ImageOutputStreamSpi
          javax.imageio.spi.ImageTranscoderSpi
          java.nio.file.FileSystem java.nio.file.spi.FileSystemProvider
          sun.nio.fs.UnixUserPrincipals java.security.Provider
          javax.net.SocketFactory javax.net.ssl.SSLSocketFactory
          sun.util.logging.internal.LoggingProviderImpl$JULWrapper
          sun.util.logging.PlatformLogger$ConfigurableBridge$LoggerConfiguration
          javax.security.auth.login.Configuration javax.security.auth.login.AppConfigurationEntry
          java.nio.Buffer java.nio.CharBuffer java.nio.StringCharBuffer
          java.nio.file.attribute.FileTime java.nio.channels.Channels
          java.nio.channels.spi.AbstractInterruptibleChannel sun.nio.ch.ChannelInputStream
          sun.nio.ch.ChannelOutputStream sun.nio.fs.UnixPath
          java.security.MessageDigest java.security.MessageDigestSpi java.security.DigestInputStream
          java.security.DigestOutputStream sun.security.provider.DigestBase
          sun.security.provider.MD5 sun.security.provider.SHA sun.security.provider.SHA2
          sun.security.provider.SHA3 sun.security.provider.SHA5
          java.sql.Date java.sql.Time java.sql.Timestamp java.awt.Point java.awt.Dimension
          java.awt.Rectangle javax.xml.namespace.QName
          jdk.internal.foreign.ArenaImpl jdk.internal.foreign.SlicingAllocator
          jdk.internal.foreign.MemorySessionImpl jdk.internal.foreign.GlobalSession
          """);

  private static final ClassValue<String> OBJECTIONS =
      new ClassValue<>() {
        @Override
        protected String computeValue(Class<?> type) {
          String objection = examine(type);
          return objection == null ? "" : objection;
        }
      };

  private FieldCopyPolicy() {}

  /** Why objects of this class can't be copied, as "the object; advice"; null if they can. */
  public static @Nullable String objection(Class<?> type) {
    String objection = OBJECTIONS.get(type);
    return objection.isEmpty() ? null : objection;
  }

  /** The quick part of that test: whether all of a class's JDK ancestry is listed. */
  public static boolean admits(Class<?> type) {
    if (JdkInternals.isLambda(type)) {
      return true;
    }
    for (Class<?> c = type; c != null; c = c.getSuperclass()) {
      if (ClassOrigin.isJdk(c) && !isListed(c)) {
        return false;
      }
    }
    return !ClassOrigin.isDogear(type);
  }

  private static @Nullable String examine(Class<?> type) {
    if (ClassOrigin.isDogear(type)) {
      return "Dogear's own " + type.getName() + "; please report this as a bug in Dogear";
    }
    if (!admits(type)) {
      return describe(type);
    }
    for (Class<?> c = type; !ClassOrigin.isJdk(c); c = c.getSuperclass()) {
      if (ClassOrigin.isDogear(c) ? hasField(c, false) : holdsNativeState(c)) {
        return "native state (" + type.getName() + "); " + RESOURCE;
      }
    }
    return null;
  }

  private static boolean isListed(Class<?> type) {
    String name = type.getName();
    int nested = name.indexOf('$');
    String outer = nested < 0 ? name : name.substring(0, nested);
    if (EXCEPTIONS.contains(name) || EXCEPTIONS.contains(outer)) {
      return false;
    }
    return PACKAGES.contains(type.getPackageName())
        || CLASSES.contains(outer)
        || CLASSES.contains(name)
        || Throwable.class.isAssignableFrom(type);
  }

  /**
   * Whether objects of a class look like peers: they have native methods, and room for a pointer.
   */
  private static boolean holdsNativeState(Class<?> type) {
    return hasField(type, true) && hasNativeMethod(type);
  }

  private static boolean hasNativeMethod(Class<?> type) {
    try {
      for (Method method : type.getDeclaredMethods()) {
        if (Modifier.isNative(method.getModifiers()) && !Modifier.isStatic(method.getModifiers())) {
          return true;
        }
      }
      return false;
    } catch (NoClassDefFoundError optionalDependency) {
      // Its native library, if it has one, is noticed when it is loaded.
      return false;
    }
  }

  private static boolean hasField(Class<?> type, boolean onlyLong) {
    for (Field field : type.getDeclaredFields()) {
      if (!Modifier.isStatic(field.getModifiers())
          && (!onlyLong || field.getType() == long.class)) {
        return true;
      }
    }
    return false;
  }

  private static String describe(Class<?> type) {
    String named = " (" + type.getName() + "); ";
    for (Class<?> c = type; c != null; c = c.getSuperclass()) {
      String name = c.getName();
      if ((name.startsWith("java.net.") && name.endsWith("Socket"))
          || name.equals("java.nio.channels.SelectableChannel")) {
        return "a socket" + named + RESOURCE;
      }
      switch (name) {
        case "java.lang.Thread" -> {
          return "a thread" + named + "let it end and " + RESOURCE;
        }
        case "java.lang.Process" -> {
          return "a child process" + named + "wait for it and " + RESOURCE;
        }
        case "java.lang.ClassLoader" -> {
          return "a class loader" + named + "put its classes on the class path";
        }
        default -> {}
      }
    }
    return "a JDK object that is not known to be restorable" + named + RESOURCE;
  }

  private static Set<String> words(String text) {
    return Set.of(text.strip().replace('\n', ' ').split(" "));
  }
}
