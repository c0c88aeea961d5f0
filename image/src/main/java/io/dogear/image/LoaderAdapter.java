package io.dogear.image;

import static java.util.Objects.requireNonNull;

import io.dogear.base.record.RecordReader;
import io.dogear.base.record.RecordWriter;
import io.dogear.base.record.Records;
import io.dogear.image.adapter.Adapter;
import io.dogear.image.jdk.hotspot.JvmLoaders;
import io.dogear.image.jdk.type.ClassOrigin;
import io.dogear.image.loader.LoaderRequests;
import java.lang.reflect.Field;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Saves one of the program's own class loaders, its unnamed module or one of its packages. The
 * fields that the program's subclass declares are copied, and {@link SavedLoaders} has the rest.
 */
final class LoaderAdapter extends Adapter {
  private final LoaderRequests requests;
  private final SavedLoaders loaders;

  LoaderAdapter(LoaderRequests requests, SavedLoaders loaders) {
    super("class-loader/1", ClassLoader.class, Module.class, Package.class);
    this.requests = requests;
    this.loaders = loaders;
  }

  private static @Nullable ClassLoader loaderOf(Object object) {
    return switch (object) {
      case Module module -> module.isNamed() ? null : module.getClassLoader();
      case Package described -> JvmLoaders.loaderOf(described);
      default -> (ClassLoader) object;
    };
  }

  /** Dogear's own loader is the parent of the program's, so a program may hold that too. */
  @Override
  @SuppressWarnings("ReferenceEquality")
  public boolean takes(Object object) {
    return requests.isProgramsOwn(loaderOf(object))
        || object == LoaderAdapter.class.getClassLoader();
  }

  @Override
  public void save(Object object, RecordWriter out) {
    out.writeInt(loaders.numberOf(loaderOf(object)));
    out.writeString(object instanceof Package described ? described.getName() : "");
  }

  @Override
  public Object create(Class<?> type, RecordReader in) {
    int number = in.readInt();
    String packageName = in.readString();
    try {
      ClassLoader loader = requireNonNull(loaders.loader(number));
      return type == Module.class
          ? loader.getUnnamedModule()
          : type == Package.class ? loader.getDefinedPackage(packageName) : loader;
    } catch (ClassNotFoundException e) {
      throw in.malformed("the class of loader " + number + " is not there");
    }
  }

  @Override
  public boolean copies(Field field) {
    return !ClassOrigin.isJdk(field.getDeclaringClass());
  }

  @Override
  public void saveContents(Object object, RecordWriter out) {
    if (object instanceof ClassLoader loader && requests.isProgramsOwn(loader)) {
      out.writeReference(loader.getParent(), "its parent");
      JvmLoaders.saveAssertionStatus(loader, out);
      List<Class<?>> classes = loaders.reached(loader);
      out.writeInt(classes.size());
      classes.forEach(type -> out.writeReference(type, "class " + type.getName()));
    } else {
      out.writeReference(loaderOf(object), "its class loader");
    }
  }

  @Override
  public void loadContents(Object object, RecordReader in) {
    Object _ = in.readReference();
    if (object instanceof ClassLoader loader && requests.isProgramsOwn(loader)) {
      JvmLoaders.loadAssertionStatus(loader, in);
      List<?> _ = Records.readAll(in, Class.class);
    }
  }
}
