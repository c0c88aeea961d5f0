package io.dogear.image.heap;

import io.dogear.base.failure.RestartRefusedException;
import io.dogear.base.jdk.IdentityHashes;
import io.dogear.base.record.RecordReader;
import io.dogear.image.jdk.hotspot.ProxyClasses;
import io.dogear.image.jdk.invoke.InjectedInvokers;
import io.dogear.image.jdk.invoke.SpeciesAdapter;
import io.dogear.image.jdk.type.ClassOrigin;
import io.dogear.image.jdk.type.LambdaDescriptor;
import io.dogear.image.jdk.type.Placeholders;
import io.dogear.image.loader.BuildMapping;
import io.dogear.image.loader.ProgramLoader;
import java.lang.invoke.MethodType;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;

/**
 * The classes that a heap names, found or made again in this JVM.
 *
 * <p>Each gets its old identity hash as soon as it is loaded. Lambdas and proxies are made last,
 * since making them hashes other classes.
 */
final class ClassTable {
  private final RecordReader in;
  private final ClassLoader program;
  private final Class<?>[] classes;
  private final List<Class<?>> changedHashes = new ArrayList<>();

  /** Reads what a {@link ClassTableWriter} wrote. */
  ClassTable(RecordReader in, ClassLoader program) {
    this.in = in;
    this.program = program;
    classes = new Class<?>[in.readCount()];
    List<Derived> derived = new ArrayList<>();
    for (int i = 0; i < classes.length; i++) {
      int kind = in.readInt();
      if (kind < ClassTableWriter.ARRAY) {
        define(i, load(kind, in.readString()), in.readInt());
      } else {
        Derived entry = new Derived(i, kind);
        if (kind == ClassTableWriter.ARRAY && isDefined(entry.number)) {
          define(i, entry.make(), entry.hash);
        } else {
          derived.add(entry);
        }
      }
    }
    for (Derived entry : derived) {
      define(entry.index, entry.make(), entry.hash);
    }
  }

  /** What the saved names stand for, if the program has changed. */
  BuildMapping changes() {
    return BuildMapping.of(program);
  }

  Class<?> get(long number) {
    if (!isDefined(number)) {
      throw in.malformed("there is no class number " + number);
    }
    return classes[(int) number];
  }

  /** The program's classes that have another identity hash than they had. */
  List<Class<?>> changedHashes() {
    return changedHashes;
  }

  private boolean isDefined(long number) {
    return number >= 0 && number < classes.length && classes[(int) number] != null;
  }

  private void define(int index, Class<?> type, int hash) {
    classes[index] = type;
    // A key's hash code may use getClass() without holding the class.
    if (IdentityHashes.offer(type, hash & Integer.MAX_VALUE) != hash
        && !(ClassOrigin.isJdk(type) || type.isHidden() || Proxy.isProxyClass(type))) {
      changedHashes.add(type);
    }
  }

  private Class<?> load(int kind, String name) {
    if (kind == ClassTableWriter.PRIMITIVE) {
      Class<?> primitive = Class.forPrimitiveName(name);
      if (primitive == null) {
        throw in.malformed(name + " is not a primitive type");
      }
      return primitive;
    }
    SpeciesAdapter.generate(name);
    try {
      return loader(kind) instanceof ProgramLoader loader
          ? loader.classOf(BuildMapping.of(loader).className(name))
          : Class.forName(name, false, loader(kind));
    } catch (ClassNotFoundException | NoClassDefFoundError e) {
      if (kind == ClassTableWriter.BESIDE_DOGEAR && ClassOrigin.isInProductPackage(name)) {
        return Placeholders.newClass(name);
      }
      throw new RestartRefusedException(
          "the checkpoint needs the class "
              + name
              + ", which can't be loaded; resume with the class path and the JDK that wrote it");
    }
  }

  private ClassLoader loader(int kind) {
    return switch (kind) {
      case ClassTableWriter.JDK -> ClassLoader.getPlatformClassLoader();
      case ClassTableWriter.BESIDE_DOGEAR -> ClassTable.class.getClassLoader();
      case ClassTableWriter.PROGRAM -> program;
      default -> {
        ClassLoader own =
            program instanceof ProgramLoader loader
                ? loader.generated().requests().restored(kind - ClassTableWriter.OWN_LOADER)
                : null;
        if (own == null) {
          throw in.malformed("there is no class loader " + kind);
        }
        yield own;
      }
    };
  }

  private List<Class<?>> list(int[] numbers) {
    List<Class<?>> types = new ArrayList<>();
    for (int number : numbers) {
      types.add(get(number));
    }
    return types;
  }

  private MethodType signature(int[] numbers) {
    List<Class<?>> types = list(numbers);
    return MethodType.methodType(types.removeFirst(), types);
  }

  /** The entry of a class that is made from others. */
  private final class Derived {
    final int index;
    final int kind;
    final int number;
    final int hash;
    private final List<int[]> lists = new ArrayList<>();
    private final List<int[]> signatures = new ArrayList<>();
    private boolean serializable;
    private String name = "";
    private int targetOwner;
    private String targetName = "";

    Derived(int index, int kind) {
      this.index = index;
      this.kind = kind;
      number = in.readInt();
      if (kind == ClassTableWriter.PROXY) {
        lists.add(in.readInts());
      } else if (kind == ClassTableWriter.LAMBDA) {
        lists.add(in.readInts());
        lists.add(in.readInts());
        serializable = in.readBoolean();
        name = in.readString();
        for (int count = in.readCount(); count > 0; count--) {
          signatures.add(in.readInts());
        }
        lists.add(in.readInts());
        targetOwner = in.readInt();
        targetName = in.readString();
        lists.add(in.readInts());
      }
      hash = in.readInt();
    }

    Class<?> make() {
      return switch (kind) {
        case ClassTableWriter.ARRAY -> get(number).arrayType();
        case ClassTableWriter.INVOKER -> InjectedInvokers.of(get(number));
        case ClassTableWriter.PROXY ->
            ProxyClasses.find(
                number == ClassTableWriter.OWN_LOADER ? null : loader(number),
                list(lists.getFirst()),
                hash & Integer.MAX_VALUE);
        case ClassTableWriter.LAMBDA -> {
          Class<?> type = lambda();
          // Only the call site that made the class has hashed it, and that site is not used again.
          IdentityHashes.replace(type, hash & Integer.MAX_VALUE);
          yield type;
        }
        default -> throw in.malformed("there is no kind of class " + kind);
      };
    }

    private Class<?> lambda() {
      List<MethodType> erased = new ArrayList<>();
      for (int[] signature : signatures) {
        erased.add(signature(signature));
      }
      Class<?> owner = get(targetOwner);
      String method = changes().methodName(owner.getName(), targetName);
      LambdaDescriptor.Target target =
          new LambdaDescriptor.Target(owner, method, signature(lists.get(3)));
      try {
        return new LambdaDescriptor(
                get(number),
                signature(lists.get(0)),
                list(lists.get(1)),
                serializable,
                name,
                erased,
                signature(lists.get(2)),
                target)
            .defineClass();
      } catch (ReflectiveOperationException e) {
        throw new RestartRefusedException(
            "the checkpoint holds a lambda that calls "
                + target.owner().getName()
                + "."
                + targetName
                + ", which has changed; resume with the class path and the JDK that wrote it");
      }
    }
  }
}
