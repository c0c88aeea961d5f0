package io.dogear.image.heap;

import static java.util.Objects.requireNonNull;

import io.dogear.base.failure.CheckpointDeclinedException;
import io.dogear.base.record.RecordWriter;
import io.dogear.image.jdk.invoke.InjectedInvokers;
import io.dogear.image.jdk.type.ClassOrigin;
import io.dogear.image.jdk.type.LambdaAnalysis;
import io.dogear.image.jdk.type.LambdaDescriptor;
import io.dogear.image.jdk.type.Placeholders;
import io.dogear.image.loader.GeneratedClasses;
import io.dogear.image.loader.LoadedClass;
import io.dogear.image.loader.ProgramLoader;
import java.lang.invoke.MethodType;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.function.Consumer;

/** Numbers the classes that a heap names. An entry refers only to earlier ones. */
final class ClassTableWriter {
  static final int PRIMITIVE = 1;
  static final int JDK = 2;
  static final int BESIDE_DOGEAR = 3;
  static final int PROGRAM = 4;
  static final int ARRAY = 5;
  static final int PROXY = 6;
  static final int LAMBDA = 7;
  static final int INVOKER = 8;

  /**
   * Added to the number of one of the program's own loaders, in the entry of a proxy class. By
   * itself it stands for the boot loader.
   */
  static final int OWN_LOADER = 100;

  private final ClassLoader program;
  private boolean mentioning;
  private final Consumer<Object> reach;
  private final IdentityHashMap<Class<?>, Integer> numbers = new IdentityHashMap<>();
  private final List<Class<?>> classes = new ArrayList<>();

  /**
   * Starts a table.
   *
   * @param program the program's class loader
   * @param reach adds an object to the heap: a generated class, or a loader of the program's own
   */
  ClassTableWriter(ClassLoader program, Consumer<Object> reach) {
    this.reach = reach;
    this.program = program;
  }

  /**
   * The number of a class.
   *
   * @throws CheckpointDeclinedException if another JVM could not find or make the class
   */
  int number(Class<?> type) {
    Integer known = numbers.get(type);
    if (known != null) {
      return known;
    }
    for (Class<?> part : parts(type)) {
      number(part);
    }
    if (GeneratedClasses.find(type) != null) {
      reach.accept(type);
    } else if (kind(type) == PROXY && proxyLoader(type) > OWN_LOADER) {
      reach.accept(type.getClassLoader());
    }
    numbers.put(type, classes.size());
    classes.add(type);
    return classes.size() - 1;
  }

  /** The number of a class that is only referred to, and so may be one of Dogear's own. */
  int mention(Class<?> type) {
    mentioning = true;
    try {
      return number(type);
    } finally {
      mentioning = false;
    }
  }

  List<Class<?>> all() {
    return List.copyOf(classes);
  }

  void write(RecordWriter out) {
    mentioning = true;
    out.writeInt(classes.size());
    for (Class<?> type : classes) {
      int kind = kind(type);
      out.writeInt(kind);
      switch (kind) {
        case ARRAY, INVOKER -> out.writeInt(number(parts(type).getFirst()));
        case PROXY -> {
          out.writeInt(proxyLoader(type));
          write(List.of(type.getInterfaces()), out);
        }
        case LAMBDA -> write(LambdaAnalysis.of(type), out);
        default -> {
          LoadedClass generated = GeneratedClasses.find(type);
          out.writeString(generated == null ? type.getName() : generated.key());
        }
      }
      out.writeInt(System.identityHashCode(type));
    }
  }

  private void write(LambdaDescriptor lambda, RecordWriter out) {
    out.writeInt(number(lambda.host()));
    write(types(lambda.factory()), out);
    write(lambda.markers(), out);
    out.writeBoolean(lambda.serializable());
    out.writeString(lambda.name());
    out.writeInt(lambda.signatures().size());
    for (MethodType signature : lambda.signatures()) {
      write(types(signature), out);
    }
    write(types(lambda.instantiated()), out);
    out.writeInt(number(lambda.target().owner()));
    out.writeString(lambda.target().name());
    write(types(lambda.target().type()), out);
  }

  private void write(List<Class<?>> types, RecordWriter out) {
    out.writeInt(types.size());
    for (Class<?> type : types) {
      out.writeInt(number(type));
    }
  }

  private List<Class<?>> parts(Class<?> type) {
    return switch (kind(type)) {
      case ARRAY -> List.of(type.getComponentType());
      case INVOKER -> List.of(requireNonNull(InjectedInvokers.callerOf(type)));
      case PROXY -> List.of(type.getInterfaces());
      case LAMBDA -> {
        LambdaDescriptor lambda = LambdaAnalysis.of(type);
        List<Class<?>> parts = new ArrayList<>(lambda.markers());
        parts.add(lambda.host());
        parts.add(lambda.target().owner());
        parts.addAll(types(lambda.factory()));
        parts.addAll(types(lambda.instantiated()));
        parts.addAll(types(lambda.target().type()));
        for (MethodType signature : lambda.signatures()) {
          parts.addAll(types(signature));
        }
        yield parts;
      }
      default -> List.of();
    };
  }

  private static List<Class<?>> types(MethodType signature) {
    List<Class<?>> types = new ArrayList<>(signature.parameterList());
    types.addFirst(signature.returnType());
    return types;
  }

  private int kind(Class<?> type) {
    if (type.isArray()) {
      return ARRAY;
    } else if (type.isPrimitive()) {
      return PRIMITIVE;
    } else if (Placeholders.isOne(type)
        || (ClassOrigin.isInternal(type) && !type.isHidden() && mentioning)) {
      return BESIDE_DOGEAR;
    } else if (ClassOrigin.isInternal(type)) {
      throw new CheckpointDeclinedException(
          "Dogear's own class " + type.getName() + "; please report this as a bug");
    } else if (Proxy.isProxyClass(type)) {
      return PROXY;
    } else if (ClassOrigin.isLambda(type)) {
      return LAMBDA;
    } else if (InjectedInvokers.callerOf(type) != null) {
      return INVOKER;
    } else if (GeneratedClasses.find(type) != null) {
      return PROGRAM;
    }
    int loader = loader(type);
    if (loader == PROGRAM && type.getModule().isNamed()) {
      throw ClassOrigin.inModuleLayer(type);
    } else if (type.isHidden() || (loader == PROGRAM && !isLoadable(type))) {
      throw new CheckpointDeclinedException(
          type.getName()
              + ", a class that native code, the JDK or another class loader defined unseen;"
              + " put the class on the class path, or use declared state");
    }
    return loader;
  }

  @SuppressWarnings("ReferenceEquality")
  private boolean isLoadable(Class<?> type) {
    return type.getClassLoader() == program
        && (!(program instanceof ProgramLoader) || ProgramLoader.defined(type));
  }

  private int proxyLoader(Class<?> proxy) {
    ClassLoader loader = proxy.getClassLoader();
    if (loader == null) {
      return OWN_LOADER;
    }
    return program instanceof ProgramLoader known
            && known.generated().requests().isProgramsOwn(loader)
        ? OWN_LOADER + known.generated().requests().numberOf(loader)
        : loader(proxy);
  }

  private static int loader(Class<?> type) {
    return ClassOrigin.hasJdkLoader(type)
        ? JDK
        : ClassOrigin.hasDogearLoader(type) ? BESIDE_DOGEAR : PROGRAM;
  }
}
