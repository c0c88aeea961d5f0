package io.dogear.image.jdk.type;

import io.dogear.base.failure.CheckpointDeclinedException;
import io.dogear.base.jdk.JdkInternals;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import jdk.internal.access.SharedSecrets;
import jdk.internal.reflect.ConstantPool;
import org.jspecify.annotations.Nullable;

/**
 * Works out from a lambda's class how it was made.
 *
 * <p>Its constant pool names the target among the methods that box and unbox, but does not say
 * which is which, nor which argument is unboxed from what. Where that leaves a choice, a class is
 * generated for each possible reading, and the reading whose class has the same pool is taken.
 */
public final class LambdaAnalysis {
  private static final List<Class<?>> WRAPPERS =
      List.of(
          Boolean.class,
          Byte.class,
          Character.class,
          Short.class,
          Integer.class,
          Long.class,
          Float.class,
          Double.class);

  private static final ClassValue<LambdaDescriptor> KNOWN =
      new ClassValue<>() {
        @Override
        protected LambdaDescriptor computeValue(Class<?> type) {
          try {
            return new LambdaAnalysis(type).choose();
          } catch (ReflectiveOperationException | TypeNotPresentException e) {
            throw declined(type);
          }
        }
      };

  private final Class<?> type;
  private final List<Object> pool;
  private final List<LambdaDescriptor.Target> calls = new ArrayList<>();
  private final List<MethodType> signatures = new ArrayList<>();
  private final MethodType factory;
  private String name = "";
  private boolean serializable;

  private LambdaAnalysis(Class<?> type) throws ClassNotFoundException {
    this.type = type;
    pool = poolOf(type);
    for (Object entry : pool) {
      if (entry instanceof LambdaDescriptor.Target call) {
        calls.add(call);
      }
    }
    factory =
        MethodType.methodType(
            type.getInterfaces()[0], type.getDeclaredConstructors()[0].getParameterTypes());
    for (Method method : type.getDeclaredMethods()) {
      if (Modifier.isPublic(method.getModifiers())) {
        name = method.getName();
        signatures.add(MethodType.methodType(method.getReturnType(), method.getParameterTypes()));
      } else if (method.getName().equals("writeReplace")) {
        serializable = true;
      }
    }
    // The most specific signature is the method's own; any others are bridges to it.
    for (int i = 1; i < signatures.size(); i++) {
      if (isNarrower(signatures.get(i), signatures.getFirst())) {
        signatures.addFirst(signatures.remove(i));
      }
    }
  }

  /** How this class of a lambda or method reference was made. */
  public static LambdaDescriptor of(Class<?> type) {
    return KNOWN.get(type);
  }

  private LambdaDescriptor choose() throws ReflectiveOperationException {
    List<LambdaDescriptor> readings = new ArrayList<>();
    for (LambdaDescriptor.Target target : candidates()) {
      addReadings(target, readings);
    }
    if (readings.size() == 1) {
      return readings.getFirst();
    }
    LambdaDescriptor chosen = null;
    for (LambdaDescriptor reading : readings) {
      // Two targets that give the same pool only box and unbox, to the same effect.
      if ((chosen == null || chosen.target().equals(reading.target())) && givesSamePool(reading)) {
        if (chosen != null) {
          throw declined(type);
        }
        chosen = reading;
      }
    }
    if (chosen == null) {
      throw declined(type);
    }
    return chosen;
  }

  private boolean givesSamePool(LambdaDescriptor reading) {
    try {
      return poolOf(reading.defineClass()).equals(pool);
    } catch (ReflectiveOperationException wrongReading) {
      return false;
    }
  }

  private List<LambdaDescriptor.Target> candidates() {
    for (LambdaDescriptor.Target call : calls) {
      if (call.owner() == MethodHandle.class) {
        return List.of();
      }
      if (!isConversion(call) && !(call.owner() == Object.class && call.name().equals("<init>"))) {
        return List.of(call);
      }
    }
    return calls.size() == 1 ? calls : calls.subList(1, calls.size());
  }

  private void addReadings(LambdaDescriptor.Target target, List<LambdaDescriptor> readings)
      throws ReflectiveOperationException {
    MethodType called = target.resolve(JdkInternals.trustedLookup()).type();
    MethodType erased = signatures.getFirst();
    int captured = factory.parameterCount();
    if (called.parameterCount() != captured + erased.parameterCount()) {
      return;
    }
    List<MethodType> choices = List.of(erased);
    for (int i = 0; i < erased.parameterCount(); i++) {
      List<MethodType> extended = new ArrayList<>();
      for (Class<?> argument :
          arguments(erased.parameterType(i), called.parameterType(captured + i))) {
        for (MethodType choice : choices) {
          extended.add(choice.changeParameterType(i, argument));
        }
      }
      choices = extended;
    }
    List<Class<?>> interfaces = List.of(type.getInterfaces());
    List<Class<?>> markers = interfaces.subList(1, interfaces.size());
    for (MethodType choice : choices) {
      readings.add(
          new LambdaDescriptor(
              host(), factory, markers, serializable, name, signatures, choice, target));
    }
  }

  /** What an argument that is declared as one type, and passed on as another, may really be. */
  private List<Class<?>> arguments(Class<?> declared, Class<?> passed) {
    if (declared.isPrimitive() || !passed.isPrimitive()) {
      return List.of(declared.isAssignableFrom(passed) ? passed : declared);
    }
    List<Class<?>> boxes = new ArrayList<>();
    for (Object entry : pool) {
      if (entry instanceof Class<?> box && declared.isAssignableFrom(box) && !boxes.contains(box)) {
        boxes.add(box);
      }
    }
    return boxes;
  }

  private Class<?> host() {
    String hostName =
        type.getName().substring(0, type.getName().lastIndexOf(LambdaDescriptor.INFIX));
    Class<?> nestHost = type.getNestHost();
    // Only deserialisation cares which member of the nest it was.
    if (serializable) {
      for (Class<?> member : nestHost.getNestMembers()) {
        if (member.getName().equals(hostName)) {
          return member;
        }
      }
    }
    return nestHost;
  }

  private static boolean isConversion(LambdaDescriptor.Target call) {
    MethodType signature = call.type();
    return (WRAPPERS.contains(call.owner()) || call.owner() == Number.class)
        && (call.name().equals("valueOf")
            ? signature.parameterCount() == 1 && signature.parameterType(0).isPrimitive()
            : call.name().endsWith("Value") && signature.parameterCount() == 0);
  }

  private static boolean isNarrower(MethodType one, MethodType other) {
    boolean narrower = other.returnType().isAssignableFrom(one.returnType());
    for (int i = 0; i < one.parameterCount(); i++) {
      narrower &= other.parameterType(i).isAssignableFrom(one.parameterType(i));
    }
    return narrower;
  }

  /** The methods and boxes that a lambda's class uses, in order. Object's constructor is first. */
  private static List<Object> poolOf(Class<?> type) throws ClassNotFoundException {
    ConstantPool pool = SharedSecrets.getJavaLangAccess().getConstantPool(type);
    @Nullable ClassLoader loader = type.getClassLoader();
    List<Object> used = new ArrayList<>();
    for (int i = 1; i < pool.getSize(); i++) {
      ConstantPool.Tag tag = pool.getTagAt(i);
      if (tag == ConstantPool.Tag.CLASS && WRAPPERS.contains(pool.getClassAt(i))) {
        used.add(pool.getClassAt(i));
      } else if (tag == ConstantPool.Tag.METHODREF || tag == ConstantPool.Tag.INTERFACEMETHODREF) {
        String[] call = pool.getMemberRefInfoAt(i);
        if (!call[0].contains(LambdaDescriptor.INFIX)
            && !call[0].equals("java/lang/invoke/SerializedLambda")
            && !call[0].equals("java/io/NotSerializableException")) {
          used.add(
              new LambdaDescriptor.Target(
                  Class.forName(call[0].replace('/', '.'), false, loader),
                  call[1],
                  MethodType.fromMethodDescriptorString(call[2], loader)));
        }
      }
    }
    return used;
  }

  private static CheckpointDeclinedException declined(Class<?> type) {
    return new CheckpointDeclinedException(
        ClassOrigin.shortName(type)
            + " whose target can't be told; write it as a lambda expression, not a method reference");
  }
}
