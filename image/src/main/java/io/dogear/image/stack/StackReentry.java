package io.dogear.image.stack;

import io.dogear.image.jdk.hotspot.PrivilegedHandles;
import io.dogear.image.stack.code.ReentryCursor;
import java.lang.invoke.MethodHandle;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The way down a saved stack. Every handle is made first, so that nothing fails half way. */
final class StackReentry extends ReentryCursor {
  private final SavedStack stack;
  private final Supplier<@Nullable Object> innermost;
  private final List<MethodHandle> handles = new ArrayList<>();
  private int depth = -1;

  StackReentry(SavedStack stack, ResumeHandles entrances, Supplier<@Nullable Object> innermost)
      throws Throwable {
    this.stack = stack;
    this.innermost = innermost;
    int reflections = 0;
    for (PendingCall call : stack.calls()) {
      handles.add(ResumeHandles.reflected(entrances.to(call.site()), reflections));
      reflections = call.reflections();
    }
    MethodHandle arrive =
        PrivilegedHandles.TRUSTED.findStatic(StackReentry.class, "arrive", ResumeHandles.TYPE);
    handles.add(ResumeHandles.reflected(arrive, reflections));
  }

  /** Has the type of a copy, and stands where the MPI call's own frames stood. */
  static @Nullable Object arrive(@Nullable Object self, ReentryCursor descent) {
    return ((StackReentry) descent).innermost.get();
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
