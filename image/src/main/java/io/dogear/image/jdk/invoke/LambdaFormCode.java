package io.dogear.image.jdk.invoke;

import static java.lang.invoke.MethodType.methodType;
import static java.util.Objects.requireNonNull;

import io.dogear.base.jdk.JdkInternals;
import io.dogear.image.jdk.hotspot.JdkMethods;
import java.lang.classfile.constantpool.FieldRefEntry;
import java.lang.invoke.MethodType;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import jdk.internal.access.SharedSecrets;
import org.jspecify.annotations.Nullable;

/**
 * The class file that the JDK generates for a <i>lambda form</i>, which is the small program that a
 * method handle runs. The JDK keeps no class file, but generates the same one for the same form.
 *
 * @param method the name of the one method that has the form's code
 * @param constants the values of the class's static fields, by their names
 */
@SuppressWarnings("ArrayRecordComponent") // It is never compared.
public record LambdaFormCode(
    byte[] bytes, String method, String descriptor, Map<String, Object> constants) {
  /** The class of all forms. */
  public static final String FORM = "java.lang.invoke.LambdaForm";

  /** Whether a class is one that the JDK has generated for a form while this JVM ran. */
  public static boolean isGenerated(Class<?> type) {
    return type.isHidden()
        && type.getClassLoader() == null
        && type.getName().startsWith(FORM + "$");
  }

  /** The form that a generated class runs, or null if the JDK's class has another purpose. */
  public static @Nullable Object formOf(Class<?> generated) {
    Object data = SharedSecrets.getJavaLangAccess().classData(generated);
    Object first = data instanceof List<?> values ? values.getFirst() : data;
    return JdkInternals.type(FORM).isInstance(first) ? first : null;
  }

  /** The form that all handles of one shape share, if this one is tuned for a single handle. */
  public static Object shared(Object form) {
    return requireNonNull(JdkMethods.call(form.getClass(), "uncustomize", form));
  }

  /** Generates a form's class file, and defines nothing. */
  public static LambdaFormCode of(Object form) {
    Class<?> formClass = form.getClass();
    Class<?> generatorClass = JdkInternals.type("java.lang.invoke.InvokerBytecodeGenerator");
    MethodType type = (MethodType) requireNonNull(JdkMethods.call(formClass, "methodType", form));
    Object generator;
    try {
      generator =
          JdkInternals.trustedLookup()
              .findConstructor(
                  generatorClass, methodType(void.class, String.class, formClass, MethodType.class))
              .invoke("MH", form, type);
    } catch (Throwable e) {
      throw JdkInternals.rethrow(e);
    }
    byte[] bytes =
        (byte[])
            requireNonNull(
                JdkMethods.call(generatorClass, "generateCustomizedCodeBytes", generator));
    Map<String, Object> constants = new HashMap<>();
    for (Object data : JdkInternals.get(generator, "classData", List.class)) {
      constants.put(
          JdkInternals.get(data, "field", FieldRefEntry.class).name().stringValue(),
          JdkInternals.get(data, "value", Object.class));
    }
    String method = JdkInternals.get(generator, "invokerName", String.class);
    return new LambdaFormCode(bytes, method, type.toMethodDescriptorString(), constants);
  }
}
