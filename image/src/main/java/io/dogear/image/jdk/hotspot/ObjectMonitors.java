package io.dogear.image.jdk.hotspot;

import static io.dogear.base.jdk.JdkInternals.UNSAFE;

/** Reads the state of an object's monitor from the object's header. */
public final class ObjectMonitors {
  private static final long LOCK_BITS = 0b11;
  private static final long INFLATED = 0b10;

  private ObjectMonitors() {}

  /**
   * Whether a thread may be blocked on an object's monitor, or waiting on it. HotSpot inflates a
   * monitor before either can happen, and leaves it inflated for some time afterwards.
   */
  public static boolean mayBeContended(Object object) {
    return (UNSAFE.getLongVolatile(object, 0L) & LOCK_BITS) == INFLATED;
  }
}
