package io.dogear.image.stack;

import static java.util.Objects.requireNonNull;

import io.dogear.base.failure.RetryAtNextCallException;
import io.dogear.image.jdk.frames.JdkPatches;
import io.dogear.image.loader.LoadedClass;
import io.dogear.image.loader.ProgramLoader;
import io.dogear.image.stack.code.CallLocation;
import io.dogear.image.stack.code.CallNumbers;
import io.dogear.image.stack.code.FrameLayout;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.StackWalker.StackFrame;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Caches the analysis of each call site, and the reason if the site cannot be resumed. */
final class FrameLayoutCache {
  private record Instruction(Class<?> type, String method, String descriptor, int offset) {}

  private final ProgramLoader loader;
  private final Map<Instruction, Integer> calls = new ConcurrentHashMap<>();
  private final Map<CallLocation, FrameLayout> layouts = new ConcurrentHashMap<>();
  private final Map<CallLocation, RetryAtNextCallException> failures = new ConcurrentHashMap<>();

  FrameLayoutCache(ProgramLoader loader) {
    this.loader = loader;
  }

  /** What {@link CallNumbers} says of the instruction that a frame is at. */
  int callOf(StackFrame frame) {
    return calls.computeIfAbsent(
        new Instruction(
            frame.getDeclaringClass(),
            frame.getMethodName(),
            frame.getDescriptor(),
            frame.getByteCodeIndex()),
        at -> {
          LoadedClass owner = loader.find(at.type);
          byte[] classFile = owner == null ? JdkPatches.running(at.type) : owner.defined();
          return CallNumbers.at(classFile, at.method, at.descriptor, at.offset);
        });
  }

  /** Loads the analysis, by running it on a method of ours that has a call. */
  void warmUp() {
    try (InputStream in =
        requireNonNull(FrameLayoutCache.class.getResourceAsStream("FrameLayoutCache.class"))) {
      byte[] classFile = in.readAllBytes();
      calls.put(
          new Instruction(FrameLayoutCache.class, "warmUp", "()V", 0),
          CallNumbers.at(classFile, "warmUp", "()V", 0));
      CallLocation site = new CallLocation(FrameLayoutCache.class.getName(), "warmUp", "()V", 0);
      layouts.put(site, FrameLayout.of(site, FrameLayoutCache.class, classFile, loader));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  FrameLayout of(CallLocation site, Class<?> type) {
    RetryAtNextCallException failure = failures.get(site);
    if (failure != null) {
      throw failure;
    }
    try {
      LoadedClass owner = loader.find(type);
      return layouts.computeIfAbsent(
          site,
          _ ->
              FrameLayout.of(
                  site,
                  type,
                  owner == null ? JdkPatches.restored(type) : owner.withPolls(),
                  loader));
    } catch (RetryAtNextCallException e) {
      failures.put(site, e);
      throw e;
    }
  }
}
