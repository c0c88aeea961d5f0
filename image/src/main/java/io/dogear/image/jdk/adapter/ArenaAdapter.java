package io.dogear.image.jdk.adapter;

import io.dogear.base.failure.CheckpointDeclinedException;
import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.base.record.Records;
import io.dogear.image.adapter.Adapter;
import io.dogear.image.adapter.MemoryReader;
import io.dogear.image.adapter.MemoryWriter;
import java.lang.foreign.Arena;
import java.lang.reflect.Field;
import java.util.List;
import jdk.internal.foreign.MemorySessionImpl;
import jdk.internal.foreign.MemorySessionImpl.ResourceList.ResourceCleanup;
import jdk.internal.foreign.SegmentFactories;

/** Saves the scope of a confined, shared or automatic arena, with all that it has allocated. */
final class ArenaAdapter extends Adapter {
  private static final String CONFINED = "jdk.internal.foreign.ConfinedSession";
  private static final String SHARED = "jdk.internal.foreign.SharedSession";
  private static final String AUTOMATIC = "jdk.internal.foreign.ImplicitSession";
  private static final long MOST_ALIGNMENT = 1 << 21;

  private final boolean withResources;

  /** For the arenas that hold mappings or libraries too, or for those that do not. */
  ArenaAdapter(boolean withResources) {
    super(withResources ? "arena-with-resources/1" : "arena/1", CONFINED, SHARED, AUTOMATIC);
    this.withResources = withResources;
  }

  @Override
  public boolean takes(Object object) {
    MemorySessionImpl session = (MemorySessionImpl) object;
    return withResources
        == (session.isAlive() && !ArenaAllocation.resourceActionsOf(session).isEmpty());
  }

  static boolean ownsMemory(Class<?> sessionType) {
    String name = sessionType.getName();
    return name.equals(CONFINED) || name.equals(SHARED) || name.equals(AUTOMATIC);
  }

  @Override
  public void save(Object object, RecordWriter out) {
    MemorySessionImpl session = (MemorySessionImpl) object;
    out.writeBoolean(session.isAlive());
    if (!session.isAlive()) {
      return;
    }
    List<ArenaAllocation> allocations = ArenaAllocation.allOf(session);
    out.writeInt(allocations.size());
    for (ArenaAllocation allocation : allocations) {
      if (allocation.alignment() > MOST_ALIGNMENT) {
        throw new CheckpointDeclinedException(
            "memory that is aligned to over 2 MiB; ask the arena for less");
      }
      out.writeLong(allocation.bytes());
      out.writeLong(allocation.alignment());
      ((MemoryWriter) out).writeMemory(allocation.address(), allocation.bytes());
    }
  }

  @Override
  public Object create(Class<?> type, RecordReader in) {
    boolean automatic = type.getName().equals(AUTOMATIC);
    MemorySessionImpl session =
        automatic
            ? MemorySessionImpl.toMemorySession(Arena.ofAuto())
            : type.getName().equals(CONFINED)
                ? MemorySessionImpl.createConfined(Thread.currentThread())
                : MemorySessionImpl.createShared();
    if (!in.readBoolean()) {
      session.close();
      return session;
    }
    for (int count = in.readCount(); count > 0; count--) {
      long bytes = ((MemoryReader) in).readMemorySize();
      long alignment = in.readLong();
      if (alignment > MOST_ALIGNMENT) {
        throw in.malformed("memory is aligned to " + alignment + " bytes");
      }
      long address =
          SegmentFactories.allocateNativeSegment(bytes, alignment, session, automatic, false)
              .address();
      ((MemoryReader) in).readMemoryLater(address, bytes);
    }
    return session;
  }

  @Override
  public void saveContents(Object session, RecordWriter out) {
    if (withResources) {
      Records.writeAll(
          out, ArenaAllocation.resourceActionsOf((MemorySessionImpl) session), "its close action");
    }
  }

  @Override
  public void loadContents(Object session, RecordReader in) {
    if (withResources) {
      Records.readAll(in, ResourceCleanup.class)
          .forEach(((MemorySessionImpl) session)::addOrCleanupIfFail);
    }
  }

  /** Copies a close action, without its link to the arena's next action. */
  static final class ResourceActionAdapter extends Adapter {
    ResourceActionAdapter() {
      super("arena-action/1", ArenaAllocation.RESOURCE_ACTIONS);
    }

    @Override
    public boolean copies(Field field) {
      return field.getDeclaringClass() != ResourceCleanup.class;
    }
  }
}
