package io.dogear.image.stack;

import static java.lang.invoke.MethodHandles.catchException;
import static java.lang.invoke.MethodHandles.dropArguments;
import static java.lang.invoke.MethodHandles.empty;
import static java.lang.invoke.MethodHandles.foldArguments;
import static java.lang.invoke.MethodHandles.identity;
import static java.lang.invoke.MethodHandles.insertArguments;
import static java.lang.invoke.MethodType.methodType;

import io.dogear.image.jdk.frames.JdkMethodCopy;
import io.dogear.image.jdk.hotspot.PrivilegedHandles;
import io.dogear.image.loader.ProgramLoader;
import io.dogear.image.stack.code.CallLocation;
import io.dogear.image.stack.code.ReentryCursor;
import io.dogear.image.stack.code.ResumeTransformer;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Finds the copy of a method for each call site, as a method handle of one common type. Handles
 * reach private methods, and their frames appear in no stack trace.
 */
final class ResumeHandles {
  static final MethodType TYPE = methodType(Object.class, Object.class, ReentryCursor.class);

  private final ProgramLoader loader;
  private final ResumeTransformer transformer;
  private final Map<CallLocation, MethodHandle> handles = new HashMap<>();

  ResumeHandles(ProgramLoader loader, ResumeTransformer transformer) {
    this.loader = loader;
    this.transformer = transformer;
  }

  /** Loads and verifies a site's class, but does not initialise it. */
  synchronized MethodHandle to(CallLocation site) throws Throwable {
    MethodHandle handle = handles.get(site);
    if (handle == null) {
      handle = find(site);
      handles.put(site, handle);
    }
    return handle;
  }

  private MethodHandle find(CallLocation site) throws Throwable {
    if (site.isJdks()) {
      JdkMethodCopy copy = JdkMethodCopy.of(site, loader);
      MethodHandle handle = copy.handle().asType(TYPE);
      MethodType locking = TYPE.insertParameterTypes(0, MethodHandle.class, Class.class);
      return copy.isSynchronized()
          ? insertArguments(
              MethodHandles.lookup().findStatic(ResumeHandles.class, "locked", locking),
              0,
              handle,
              copy.host())
          : handle;
    }
    Class<?> owner = loader.classOf(site.className());
    ResumeTransformer.Signature signature = transformer.signatureOf(site);
    MethodType type = MethodType.fromMethodDescriptorString(signature.descriptor(), loader);
    MethodHandle copy =
        site.inConstructor()
            ? PrivilegedHandles.initialiser(owner, type)
            : PrivilegedHandles.method(owner, site.method(), type, signature.isStatic());
    int parameters = TYPE.parameterCount();
    copy = insertArguments(copy, parameters, new Object[copy.type().parameterCount() - parameters]);
    if (!site.inConstructor()) {
      return copy.asType(TYPE);
    }
    MethodHandle construct =
        catchException(
            copy.asType(TYPE.changeReturnType(void.class)),
            ReentryCursor.Constructed.class,
            empty(methodType(void.class, ReentryCursor.Constructed.class)));
    return foldArguments(dropArguments(identity(Object.class), 1, ReentryCursor.class), construct);
  }

  /** Runs the copy of a synchronized method of the JDK's. A static method has no object. */
  static @Nullable Object locked(
      MethodHandle copy, Class<?> owner, @Nullable Object self, ReentryCursor cursor)
      throws Throwable {
    synchronized (self == null ? owner : self) {
      return (Object) copy.invokeExact(self, cursor);
    }
  }

  /** Has a handle's result and exceptions pass through these relays, the last of them first. */
  MethodHandle relayed(MethodHandle target, List<Relay> relays, List<HandleFrame> handleFrames)
      throws ReflectiveOperationException {
    MethodHandle relayed = target;
    Iterator<HandleFrame> frames = handleFrames.reversed().iterator();
    for (Relay relay : relays.reversed()) {
      relayed =
          relay.equals(Relay.HANDLE_FRAME)
              ? frames.next().around(relayed, loader)
              : relay.around(relayed);
    }
    return relayed;
  }
}
