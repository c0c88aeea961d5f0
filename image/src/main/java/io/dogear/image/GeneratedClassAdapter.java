package io.dogear.image;

import static java.util.Objects.requireNonNull;

import io.dogear.base.failure.CheckpointDeclinedException;
import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.image.adapter.Adapter;
import io.dogear.image.jdk.hotspot.JvmClasses;
import io.dogear.image.jdk.hotspot.JvmLoaders;
import io.dogear.image.jdk.type.ClassOrigin;
import io.dogear.image.loader.GeneratedClasses;
import io.dogear.image.loader.LinkedSites;
import io.dogear.image.loader.LoadedClass;
import java.lang.reflect.Proxy;

/**
 * Saves one of the {@link GeneratedClasses} with its loader, its statics, its class data and its
 * {@link LinkedSites}.
 */
final class GeneratedClassAdapter extends Adapter {
  private final SavedLoaders loaders;

  GeneratedClassAdapter(SavedLoaders loaders) {
    super("generated-class/1", Class.class);
    this.loaders = loaders;
  }

  @Override
  public boolean takes(Object type) {
    return GeneratedClasses.find((Class<?>) type) != null;
  }

  @Override
  public void save(Object type, RecordWriter out) {
    out.writeReference(type, "class");
  }

  @Override
  public Object create(Class<?> type, RecordReader in) {
    return in.read(Class.class);
  }

  @Override
  public void saveContents(Object object, RecordWriter out) {
    Class<?> type = (Class<?>) object;
    LoadedClass generated = requireNonNull(GeneratedClasses.find(type));
    Class<?> host = requireNonNull(generated.origin()).host();
    if (type.getModule().isNamed()) {
      throw ClassOrigin.inModuleLayer(type);
    } else if (host != null && Proxy.isProxyClass(host)) {
      throw new CheckpointDeclinedException(
          type.getName() + ", a hidden class beside a proxy class; use declared state");
    }
    loaders.reached(generated);
    out.writeReference(type.getClassLoader(), "its class loader");
    out.writeReference(host, "its host");
    out.writeReference(JvmLoaders.classData(type), "its class data");
    LinkedSites.save(type, out);
    out.writeBoolean(JvmClasses.isInitialised(type));
    if (JvmClasses.isInitialised(type)) {
      new StaticFields(generated).save(out);
    }
  }

  @Override
  public void loadContents(Object object, RecordReader in) {
    Class<?> type = (Class<?>) object;
    Object _ = in.readReference();
    Object _ = in.readReference();
    JvmLoaders.setClassData(type, in.readReference());
    LinkedSites.load(type, in);
    if (in.readBoolean()) {
      new StaticFields(requireNonNull(GeneratedClasses.find(type))).load(in);
    }
  }
}
