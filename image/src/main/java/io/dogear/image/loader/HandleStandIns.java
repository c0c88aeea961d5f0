package io.dogear.image.loader;

import io.dogear.image.jdk.type.ClassOrigin;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Method;
import org.objectweb.asm.Type;

/**
 * What the program calls to turn a reflected method into a method handle. A dynamic language makes
 * its calls that way, and they must reach the same stand-ins as the calls in a class file.
 */
public final class HandleStandIns {
  private HandleStandIns() {}

  /** Stands for {@link MethodHandles.Lookup#unreflect}. */
  public static MethodHandle unreflect(MethodHandles.Lookup lookup, Method method)
      throws IllegalAccessException {
    MethodHandle handle = lookup.unreflect(method);
    if (!RedirectedMethod.isNameOfOne(method.getName())
        || !ClassOrigin.isJdk(method.getDeclaringClass())
        || !(ClassLoader.getSystemClassLoader() instanceof ProgramLoader loader)) {
      return handle;
    }
    RedirectedMethod redirect =
        RedirectedMethod.of(
            Type.getInternalName(method.getDeclaringClass()),
            method.getName(),
            Type.getMethodDescriptor(method),
            loader);
    if (redirect == null
        || (redirect.group != RedirectedMethod.Group.CLOCK
            && redirect.group != RedirectedMethod.Group.WAIT)) {
      return handle;
    }
    try {
      Class<?> standIn = loader.loadClass(redirect.group.standIn(loader.host).replace('/', '.'));
      return MethodHandles.publicLookup().findStatic(standIn, method.getName(), handle.type());
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("there is no stand-in for " + method, e);
    }
  }
}
