package io.dogear.image;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.InvocationInterceptor;
import org.junit.jupiter.api.extension.ReflectiveInvocationContext;

/**
 * Runs all of a class's tests in one new JVM, since an image takes in the state of the whole JVM.
 * The class has a temporary directory in a field named {@code directory}.
 */
final class InOwnJvm implements InvocationInterceptor {
  private String output;

  @Override
  public void interceptTestMethod(
      Invocation<Void> invocation,
      ReflectiveInvocationContext<Method> call,
      ExtensionContext unused)
      throws Throwable {
    invocation.skip();
    Class<?> type = call.getTargetClass();
    if (output == null) {
      Path directory = (Path) type.getDeclaredField("directory").get(call.getTarget().get());
      List<String> options =
          List.of(
              "-XX:TieredStopAtLevel=1",
              "-XX:+UseSerialGC",
              "-Ddogear.full=" + Boolean.getBoolean("dogear.full"),
              "-Ddogear.seed=" + Integer.getInteger("dogear.seed", 0));
      output = Programs.java(directory, options, InOwnJvm.class, List.of(type.getName()));
    }
    assertThat(output).contains("passed " + call.getExecutable().getName() + "\n");
  }

  static void main(String[] args) throws Exception {
    Class<?> type = Class.forName(args[0]);
    for (Method method : type.getDeclaredMethods()) {
      if (method.isAnnotationPresent(Test.class)) {
        Object test = type.getDeclaredConstructor().newInstance();
        Path directory = Files.createDirectory(Path.of(method.getName()).toAbsolutePath());
        type.getDeclaredField("directory").set(test, directory);
        try {
          method.invoke(test);
          System.out.println("passed " + method.getName());
        } catch (InvocationTargetException e) {
          e.getCause().printStackTrace(System.out);
        }
      }
    }
  }
}
