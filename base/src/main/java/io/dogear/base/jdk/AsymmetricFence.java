package io.dogear.base.jdk;

/**
 * A memory fence that one thread imposes on another, so that the other need not pay for its own.
 *
 * <p>Two threads that each store a flag and then load the other's flag both need a fence in
 * between. With this class the frequent thread leaves its fence out: it makes an opaque store and
 * then a volatile load. The rare thread makes a volatile store, calls {@link #impose}, and then
 * makes a volatile load. At least one of the two threads sees the other's store.
 *
 * <p>The Java memory model does not promise this. It rests on three properties of HotSpot:
 *
 * <ol>
 *   <li>{@link Thread#getStackTrace} of another live thread is a handshake with that thread ({@code
 *       java_lang_Thread::async_get_stack_trace} calls {@code Handshake::execute}). It returns only
 *       after the target has reached a safepoint poll, or has been found blocked or in native code.
 *   <li>A handshake orders memory in both directions ({@code handshake.cpp}). The caller sees all
 *       that the target stored before that point, and the target's later loads see all that the
 *       caller stored before the call. The JVM needs the same to walk the target's stack.
 *   <li>The compilers keep an opaque store and a later volatile load in program order.
 * </ol>
 *
 * <p>So either the handshake comes before the frequent thread's load, which then sees the flag, or
 * it comes after the frequent thread's store, which the rare thread then sees. On a new JDK, run
 * {@code EngineLockStressTest}.
 */
public final class AsymmetricFence {
  private AsymmetricFence() {}

  /** Acts as if the target had run a full fence at some moment during this call. */
  public static void impose(Thread target) {
    StackTraceElement[] _ = target.getStackTrace();
  }
}
