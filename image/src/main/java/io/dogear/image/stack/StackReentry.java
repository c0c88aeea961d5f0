package io.dogear.image.stack;

import io.dogear.image.stack.code.ReentryCursor;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Gives each copy of a method its saved values and the next copy to call. Every handle is made
 * first, so that nothing fails once the program has been entered.
 */
final class StackReentry extends ReentryCursor {
  private final SavedStack stack;
  private final StackResumer.RestOfCall innermost;
  private final List<MethodHandle> handles = new ArrayList<>();
  private int depth = -1;

  StackReentry(SavedStack stack, ResumeHandles copies, StackResumer.RestOfCall innermost)
      throws Throwable {
    this.stack = stack;
    this.innermost = innermost;
    List<Relay> relays = List.of();
    List<HandleFrame> handleFrames = List.of();
    for (PendingCall call : stack.calls()) {
      handles.add(copies.relayed(copies.to(call.site()), relays, handleFrames));
      relays = call.relays();
      handleFrames = stack.frame(handles.size() - 1).handleFrames;
    }
    MethodHandle arrive =
        MethodHandles.lookup().findStatic(StackReentry.class, "arrive", ResumeHandles.TYPE);
    handles.add(copies.relayed(arrive, relays, handleFrames));
  }

  /** What the innermost copy calls in place of the MPI call. It has the same type as a copy. */
  static @Nullable Object arrive(@Nullable Object self, ReentryCursor cursor) throws Throwable {
    return ((StackReentry) cursor).innermost.finish();
  }

  @Override
  public long longAt(int position) {
    return stack.frame(depth).bitsAt(position);
  }

  @Override
  public @Nullable Object objectAt(int position) {
    return stack.frame(depth).referenceAt(position);
  }

  @Override
  public MethodHandle next() {
    if (depth >= 0) {
      stack.frame(depth).release();
    }
    return handles.get(++depth);
  }

  @Override
  public @Nullable Object self() {
    return depth < stack.calls().size() ? stack.frame(depth).self : null;
  }
}
