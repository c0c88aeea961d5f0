package io.dogear.image.jdk.adapter;

import static io.dogear.base.jdk.JdkInternals.UNSAFE;

import io.dogear.base.failure.CheckpointDeclinedException;
import io.dogear.base.jdk.JdkInternals;
import io.dogear.datatype.jdk.ArenaLifetimes;
import io.dogear.image.jdk.hotspot.FieldOffsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import jdk.internal.foreign.MemorySessionImpl;

/** One piece of memory that an arena has allocated. */
record ArenaAllocation(long address, long bytes, long alignment) {
  private static final long MALLOC_ALIGNMENT = 16;

  /** The JDK's close actions that unmap a file and that unload a library. */
  static final String[] RESOURCE_ACTIONS = {
    "jdk.internal.foreign.SegmentFactories$2", "java.lang.foreign.SymbolLookup$1"
  };

  /** What an open arena holds, oldest first, as told by the actions that will free it. */
  static List<ArenaAllocation> allOf(MemorySessionImpl session) {
    List<Object> actions = actionsOf(session);
    actions.removeIf(ArenaAllocation::releasesResource);
    return actions.stream().map(ArenaAllocation::freedBy).toList();
  }

  /** The actions with which an open arena will release its mappings and its libraries. */
  static List<Object> resourceActionsOf(MemorySessionImpl session) {
    List<Object> actions = actionsOf(session);
    actions.removeIf(action -> !releasesResource(action));
    return actions;
  }

  private static boolean releasesResource(Object action) {
    return Arrays.asList(RESOURCE_ACTIONS).contains(action.getClass().getName());
  }

  private static List<Object> actionsOf(MemorySessionImpl session) {
    Object list = Objects.requireNonNull(FieldOffsets.reference(session, "resourceList"));
    List<Object> actions = new ArrayList<>();
    Object action = FieldOffsets.reference(list, "fst");
    for (; action != null; action = UNSAFE.getReference(action, Freeing.NEXT)) {
      actions.add(action);
    }
    actions.removeIf(ArenaLifetimes::isAdded);
    Object first =
        session.ownerThread() == null
            ? null
            : ArenaLifetimes.ownFirstAction(FieldOffsets.reference(list, "cache"));
    if (first != null) {
      actions.add(first);
    }
    Collections.reverse(actions);
    return actions;
  }

  private static ArenaAllocation freedBy(Object action) {
    if (action.getClass() != Freeing.TYPE) {
      throw new CheckpointDeclinedException(
          "an arena that holds an upcall stub or foreign memory; close the arena after the native"
              + " call, or close and reopen it in an org.crac.Resource");
    }
    long bytes = UNSAFE.getLong(action, Freeing.BYTES);
    // The JDK allocates just enough more to reach the alignment that was asked for.
    long padding = UNSAFE.getLong(action, Freeing.PADDED_BYTES) - bytes;
    long alignment = Long.highestOneBit(padding + MALLOC_ALIGNMENT);
    long base = UNSAFE.getLong(action, Freeing.BASE);
    long address = alignment > MALLOC_ALIGNMENT ? (base + alignment - 1) & -alignment : base;
    return new ArenaAllocation(address, bytes, alignment);
  }

  /** The JDK's action that frees one allocation. */
  private static final class Freeing {
    static final Class<?> TYPE = JdkInternals.type("jdk.internal.foreign.SegmentFactories$1");
    static final long NEXT = FieldOffsets.offset(TYPE, "next");
    static final long BASE = FieldOffsets.offset(TYPE, "val$allocationBase");
    static final long PADDED_BYTES = FieldOffsets.offset(TYPE, "val$allocationSize");
    static final long BYTES = FieldOffsets.offset(TYPE, "val$cleanupByteSize");
  }
}
