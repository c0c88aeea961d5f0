package io.dogear.image.jdk.adapter;

import io.dogear.base.jdk.JdkInternals;
import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.image.adapter.Adapter;
import java.util.IdentityHashMap;
import jdk.internal.foreign.MemorySessionImpl;

/**
 * Adds the owner to what an {@link ArenaAdapter} saves of a confined arena. The restoring thread
 * owns the arena until the whole heap is in place, since that thread has to fill the arena.
 */
final class ConfinedArenaAdapter extends Adapter {
  private final ArenaAdapter arenas;
  private final IdentityHashMap<Object, Thread> owners = new IdentityHashMap<>(0);

  ConfinedArenaAdapter(ArenaAdapter arenas) {
    super("confined-".concat(arenas.kind()), "jdk.internal.foreign.ConfinedSession");
    this.arenas = arenas;
  }

  @Override
  public boolean takes(Object session) {
    return arenas.takes(session);
  }

  @Override
  public void save(Object session, RecordWriter out) {
    arenas.save(session, out);
  }

  @Override
  public Object create(Class<?> type, RecordReader in) {
    return arenas.create(type, in);
  }

  @Override
  public void saveContents(Object session, RecordWriter out) {
    out.writeReference(((MemorySessionImpl) session).ownerThread(), "its owner");
    arenas.saveContents(session, out);
  }

  @Override
  public void loadContents(Object session, RecordReader in) {
    owners.put(session, in.read(Thread.class));
    arenas.loadContents(session, in);
  }

  @Override
  public void restored(Object session) {
    JdkInternals.set(session, "owner", owners.remove(session));
  }
}
