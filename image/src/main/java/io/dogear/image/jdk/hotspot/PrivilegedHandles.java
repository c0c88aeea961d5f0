package io.dogear.image.jdk.hotspot;

import static io.dogear.base.jdk.JdkInternals.UNSAFE;
import static java.lang.invoke.MethodType.methodType;

import io.dogear.base.jdk.JdkInternals;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandleInfo;
import java.lang.invoke.MethodHandles.Lookup;
import java.lang.invoke.MethodType;

/** Method handles that no ordinary lookup gives. */
public final class PrivilegedHandles {
  private static final Lookup TRUSTED = JdkInternals.trustedLookup();

  /** The flags of a MemberName that say "method" and "constructor". */
  private static final int METHOD_AND_CONSTRUCTOR = 0x10000 | 0x20000;

  private PrivilegedHandles() {}

  /** A handle for a method of any class, however private. */
  public static MethodHandle method(Class<?> owner, String name, MethodType type, boolean isStatic)
      throws ReflectiveOperationException {
    return isStatic
        ? TRUSTED.findStatic(owner, name, type)
        : TRUSTED.findVirtual(owner, name, type);
  }

  /** A handle that runs a constructor on an existing object, which is its first argument. */
  public static MethodHandle initialiser(Class<?> owner, MethodType type) throws Throwable {
    MethodHandle allocator = TRUSTED.findConstructor(owner, type);
    Object member =
        UNSAFE.getReference(
            allocator, UNSAFE.objectFieldOffset(allocator.getClass(), "initMethod"));
    long flags = UNSAFE.objectFieldOffset(member.getClass(), "flags");
    UNSAFE.putInt(member, flags, UNSAFE.getInt(member, flags) ^ METHOD_AND_CONSTRUCTOR);
    Class<?> direct = allocator.getClass().getSuperclass();
    MethodType factory =
        methodType(direct, byte.class, Class.class, member.getClass(), Class.class);
    return (MethodHandle)
        TRUSTED
            .findStatic(direct, "make", factory)
            .invoke((byte) MethodHandleInfo.REF_invokeSpecial, owner, member, owner);
  }
}
