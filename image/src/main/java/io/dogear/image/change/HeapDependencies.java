package io.dogear.image.change;

import static io.dogear.image.change.BuildClasses.internalName;

import io.dogear.base.encoding.Decoder;
import io.dogear.base.encoding.Encoder;
import io.dogear.image.jdk.hotspot.JvmClasses;
import io.dogear.image.jdk.type.ClassOrigin;
import io.dogear.image.jdk.type.LambdaAnalysis;
import io.dogear.image.jdk.type.LambdaDescriptor;
import io.dogear.image.jdk.type.UncheckedAccess;
import io.dogear.image.loader.ProgramLoader;
import java.lang.invoke.SerializedLambda;
import java.util.*;
import java.util.function.Predicate;

/**
 * What a saved heap needs of the program's code, so that a restart can judge a change without
 * reading the heap. See docs/formats/image.md.
 *
 * @param classes the program's classes that the heap names
 * @param sent the classes whose objects have been encoded as messages, which may be in flight
 * @param lambdas the saved lambdas and method references that call the program
 * @param traits what else it holds that a change could upset
 */
public record HeapDependencies(
    Set<String> classes, Set<String> sent, Set<Lambda> lambdas, Set<Trait> traits) {
  /** Among the names of the sent classes, this one stands for any lambda. */
  public static final String ANY_LAMBDA = "java.lang.invoke.SerializedLambda";

  /** A kind of object in a heap. The order of these constants is part of the stored format. */
  public enum Trait {
    /** One of the JDK's sorted collections. */
    SORTED(
        "java.util.TreeMap$Entry",
        "java.util.PriorityQueue",
        "java.util.concurrent.ConcurrentSkipListMap$Node",
        "java.util.concurrent.PriorityBlockingQueue"),
    /** A reflected method or a method handle, which is restored by its name. */
    METHODS(
        "java.lang.reflect.Method",
        "java.lang.reflect.Constructor",
        "java.lang.invoke.DirectMethodHandle"),
    /** The means to reach a field by its offset. */
    UNSAFE(),
    /** The job has serialised a lambda, whose bytes name the lambda by its number. */
    SERIALISED_LAMBDA();

    @SuppressWarnings("ImmutableEnumChecker") // Set.of is immutable.
    private final Set<String> classNames;

    Trait(String... classNames) {
      this.classNames = Set.of(classNames);
    }

    boolean isShownBy(Class<?> type) {
      return this == UNSAFE ? UncheckedAccess.isUnsafe(type) : classNames.contains(type.getName());
    }
  }

  /** The method that a lambda calls, and the interface that it implements, by internal names. */
  public record Lambda(String owner, String name, String descriptor, String type) {}

  /** For a heap that names these classes. */
  public static HeapDependencies of(Collection<Class<?>> named, Set<String> sent) {
    Set<String> classes = new HashSet<>();
    Set<Lambda> lambdas = new LinkedHashSet<>();
    Set<Trait> traits = EnumSet.noneOf(Trait.class);
    for (Class<?> type : named) {
      if (ClassOrigin.isLambda(type)) {
        LambdaDescriptor lambda = LambdaAnalysis.of(type);
        LambdaDescriptor.Target target = lambda.target();
        if (target.owner().getClassLoader() instanceof ProgramLoader) {
          lambdas.add(
              new Lambda(
                  internalName(target.owner().getName()),
                  target.name(),
                  target.type().toMethodDescriptorString(),
                  internalName(lambda.factory().returnType().getName())));
        }
      } else if (!ClassOrigin.isJdk(type)) {
        // A generated class has no file that would lead a restart to its superclasses.
        for (Class<?> level = type; level != null; level = level.getSuperclass()) {
          classes.add(level.getName());
        }
      } else {
        for (Trait trait : Trait.values()) {
          if (trait.isShownBy(type)) {
            traits.add(trait);
          }
        }
      }
    }
    // Every serialiser of lambdas goes through this class, whether Dogear's or the program's.
    if (sent.contains(ANY_LAMBDA) || JvmClasses.isInitialised(SerializedLambda.class)) {
      traits.add(Trait.SERIALISED_LAMBDA);
    }
    return new HeapDependencies(classes, sent, lambdas, traits);
  }

  /** Stores each set of classes as a bit for each of the loaded classes. */
  public void write(Encoder out, List<String> loaded) {
    out.putBytes(bitsOf(loaded, classes::contains)).putBytes(bitsOf(loaded, sent::contains));
    out.putList(
        List.copyOf(lambdas),
        lambda ->
            out.putString(lambda.owner())
                .putString(lambda.name())
                .putString(lambda.descriptor())
                .putString(lambda.type()));
    out.putBytes(bitsOf(List.of(Trait.values()), traits::contains));
  }

  public static HeapDependencies read(Decoder in, List<String> loaded) {
    return new HeapDependencies(
        membersOf(in, loaded),
        membersOf(in, loaded),
        new LinkedHashSet<>(
            in.getList(
                () -> new Lambda(in.getString(), in.getString(), in.getString(), in.getString()))),
        membersOf(in, List.of(Trait.values())));
  }

  private static <T> byte[] bitsOf(List<T> all, Predicate<T> isMember) {
    BitSet bits = new BitSet();
    for (int i = 0; i < all.size(); i++) {
      bits.set(i, isMember.test(all.get(i)));
    }
    return bits.toByteArray();
  }

  private static <T> Set<T> membersOf(Decoder in, List<T> all) {
    BitSet bits = BitSet.valueOf(in.getBytes());
    in.require(bits.length() <= all.size(), "a set has too many bits");
    Set<T> members = new HashSet<>();
    for (int i = bits.nextSetBit(0); i >= 0; i = bits.nextSetBit(i + 1)) {
      members.add(all.get(i));
    }
    return members;
  }
}
