package io.dogear.image.jdk.type;

import io.dogear.base.jdk.JdkInternals;
import java.lang.invoke.LambdaMetafactory;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Array;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;

/**
 * What it takes to make the class of a lambda or method reference again.
 *
 * @param host the class whose code made it
 * @param factory from the captured values to the functional interface
 * @param markers its other interfaces
 * @param name the name of the interface's method
 * @param signatures that method's erased type, then those of its bridges
 * @param instantiated that method's type as the caller means it
 * @param target the method that it calls
 */
public record LambdaDescriptor(
    Class<?> host,
    MethodType factory,
    List<Class<?>> markers,
    boolean serializable,
    String name,
    List<MethodType> signatures,
    MethodType instantiated,
    Target target) {

  /** What the JDK puts between the host's name and the rest of a lambda class's name. */
  static final String INFIX = "$$Lambda";

  /** A method or constructor, as a class file refers to it. */
  public record Target(Class<?> owner, String name, MethodType type) {
    MethodHandle resolve(MethodHandles.Lookup lookup) throws ReflectiveOperationException {
      if (name.equals("<init>")) {
        return lookup.findConstructor(owner, type);
      }
      try {
        return lookup.findStatic(owner, name, type);
      } catch (IllegalAccessException notStatic) {
        return lookup.findVirtual(owner, name, type);
      }
    }
  }

  /** Defines a new class that behaves like the original. */
  public Class<?> defineClass() throws ReflectiveOperationException {
    MethodHandles.Lookup trusted = JdkInternals.trustedLookup();
    MethodHandles.Lookup lookup = trusted.in(host);
    MethodHandle called = target.resolve(lookup);
    if (Modifier.isPrivate(lookup.revealDirect(called).getModifiers()) && host != target.owner()) {
      lookup = trusted.in(target.owner());
      called = target.resolve(lookup);
    }
    int flags = LambdaMetafactory.FLAG_MARKERS | LambdaMetafactory.FLAG_BRIDGES;
    List<Object> arguments = new ArrayList<>(List.of(signatures.getFirst(), called, instantiated));
    arguments.add(serializable ? flags | LambdaMetafactory.FLAG_SERIALIZABLE : flags);
    arguments.add(markers.size());
    arguments.addAll(markers);
    arguments.add(signatures.size() - 1);
    arguments.addAll(signatures.subList(1, signatures.size()));
    Object[] zeros = new Object[factory.parameterCount()];
    for (int i = 0; i < zeros.length; i++) {
      zeros[i] = Array.get(Array.newInstance(factory.parameterType(i), 1), 0);
    }
    try {
      return LambdaMetafactory.altMetafactory(lookup, name, factory, arguments.toArray())
          .getTarget()
          .invokeWithArguments(zeros)
          .getClass();
    } catch (Throwable e) {
      throw new ReflectiveOperationException("can't link a lambda to " + target, e);
    }
  }
}
