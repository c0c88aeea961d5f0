package io.dogear.image.heap;

import io.dogear.base.failure.CheckpointDeclinedException;
import io.dogear.base.record.RecordWriter;
import io.dogear.image.jdk.type.ClassOrigin;
import io.dogear.image.jdk.type.LambdaAnalysis;
import io.dogear.image.jdk.type.LambdaDescriptor;
import io.dogear.image.loader.ProgramLoader;
import java.lang.invoke.MethodType;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;

/** Numbers the classes that a heap names. An entry refers only to earlier ones. */
final class ClassTableWriter {
  static final int PRIMITIVE = 1;
  static final int JDK = 2;
  static final int BESIDE_DOGEAR = 3;
  static final int PROGRAM = 4;
  static final int ARRAY = 5;
  static final int PROXY = 6;
  static final int LAMBDA = 7;

  private final ClassLoader program;
  private final IdentityHashMap<Class<?>, Integer> numbers = new IdentityHashMap<>();
  private final List<Class<?>> classes = new ArrayList<>();

  /** Starts a table, given the program's class loader. */
  ClassTableWriter(ClassLoader program) {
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
    numbers.put(type, classes.size());
    classes.add(type);
    return classes.size() - 1;
  }

  List<Class<?>> all() {
    return List.copyOf(classes);
  }

  void write(RecordWriter out) {
    out.writeInt(classes.size());
    for (Class<?> type : classes) {
      int kind = kind(type);
      out.writeInt(kind);
      switch (kind) {
        case ARRAY -> out.writeInt(number(type.getComponentType()));
        case PROXY -> {
          out.writeInt(loader(type));
          write(List.of(type.getInterfaces()), out);
        }
        case LAMBDA -> write(LambdaAnalysis.of(type), out);
        default -> out.writeString(type.getName());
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
    } else if (ClassOrigin.isInternal(type)) {
      throw new CheckpointDeclinedException(
          "Dogear's own class " + type.getName() + "; please report this as a bug");
    } else if (Proxy.isProxyClass(type)) {
      return PROXY;
    } else if (ClassOrigin.isLambda(type)) {
      return LAMBDA;
    }
    int loader = loader(type);
    if (type.isHidden() || (loader == PROGRAM && !isLoadable(type))) {
      throw new CheckpointDeclinedException(
          type.getName()
              + ", a class that was generated or that came from another class loader;"
              + " put the class on the class path, or drop the object before MPI calls");
    }
    return loader;
  }

  @SuppressWarnings("ReferenceEquality")
  private boolean isLoadable(Class<?> type) {
    return type.getClassLoader() == program
        && (!(program instanceof ProgramLoader) || ProgramLoader.defined(type));
  }

  private static int loader(Class<?> type) {
    return ClassOrigin.hasJdkLoader(type)
        ? JDK
        : ClassOrigin.hasDogearLoader(type) ? BESIDE_DOGEAR : PROGRAM;
  }
}
