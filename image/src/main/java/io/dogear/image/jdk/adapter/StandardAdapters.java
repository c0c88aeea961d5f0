package io.dogear.image.jdk.adapter;

import io.dogear.image.adapter.Adapter;
import io.dogear.image.adapter.TypeMapAdapter;
import io.dogear.image.jdk.invoke.ComposedHandleAdapter;
import io.dogear.image.jdk.invoke.MemberNameAdapter;
import io.dogear.image.jdk.invoke.SpeciesAdapter;
import io.dogear.image.jdk.invoke.WrapperInstanceAdapter;
import io.dogear.image.jdk.zip.ZlibAdapter;
import java.util.ArrayList;
import java.util.List;

/** The adapters that every heap has. */
public final class StandardAdapters {
  private StandardAdapters() {}

  /** A caller's adapters, followed by the standard ones for one heap. */
  public static List<Adapter> after(List<Adapter> first, ClassLoader program) {
    List<Adapter> all = new ArrayList<>();
    all.addAll(first);
    all.add(new ReadHoldsAdapter());
    all.add(new TypeMapAdapter());
    all.add(new BoxAdapter());
    all.add(new ZlibAdapter());
    all.add(new DirectBufferAdapter());
    if (savesThreads(first)) {
      all.add(new ConfinedArenaAdapter(new ArenaAdapter(false)));
      all.add(new ConfinedArenaAdapter(new ArenaAdapter(true)));
    }
    all.add(new ArenaAdapter(false));
    all.add(new ArenaAdapter(true));
    all.add(new ArenaAdapter.ResourceActionAdapter());
    all.add(new ViewAdapter());
    all.add(new LambdaAdapter());
    all.add(new MemberAdapter());
    all.add(new LayoutHandleAdapter());
    all.add(new HandleAdapter());
    all.add(new SpeciesAdapter());
    all.add(new ComposedHandleAdapter());
    all.add(new MemberNameAdapter());
    all.add(new WrapperInstanceAdapter());

    all.add(new FieldUpdaterAdapter());
    all.add(new NamedAdapter(program));
    all.add(new SecureRandomAdapter());
    all.add(new ClassValueAdapter());
    all.add(new AccessibleObjectAdapter());
    all.add(new PackageAdapter());
    all.add(new PreferencesAdapter());
    all.addAll(ObjectStreamAdapters.all());
    all.addAll(GraphicsAdapters.all());
    all.add(new ZipFileAdapter());
    all.add(new WidestVectorAdapter());
    // Behind all others, since these two take objects of nearly any class of the JDK's.
    StaticReferences references = new StaticReferences();
    all.add(new FixedPlaceAdapter(references));
    all.add(new VariablePlaceAdapter(references));
    return all;
  }

  private static boolean savesThreads(List<Adapter> adapters) {
    for (Adapter adapter : adapters) {
      if (adapter.handles(Thread.class)) {
        return true;
      }
    }
    return false;
  }
}
