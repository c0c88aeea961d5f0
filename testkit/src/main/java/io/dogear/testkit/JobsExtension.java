package io.dogear.testkit;

import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;

/**
 * Gives {@link Jobs} to a test and its {@code BeforeEach} and {@code AfterEach} methods. Name it in
 * {@code ExtendWith} for a test that can't be a {@link JobTest}, such as a parameterized one.
 */
public final class JobsExtension implements ParameterResolver, AfterEachCallback {
  /** JUnit calls this constructor. */
  public JobsExtension() {}

  /**
   * Accepts a parameter of type {@link Jobs}, except in a method that runs once for a whole class.
   */
  @Override
  public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
    return parameter.getParameter().getType() == Jobs.class && context.getTestMethod().isPresent();
  }

  /** Returns the test's one instance of {@link Jobs}. */
  @Override
  public Object resolveParameter(ParameterContext parameter, ExtensionContext context) {
    return store(context).getOrComputeIfAbsent(Jobs.class, _ -> new Jobs(), Jobs.class);
  }

  /** Closes the test's {@link Jobs}, if it has asked for them. */
  @Override
  public void afterEach(ExtensionContext context) {
    Jobs jobs = store(context).remove(Jobs.class, Jobs.class);
    if (jobs != null) {
      jobs.close();
    }
  }

  private static ExtensionContext.Store store(ExtensionContext context) {
    return context.getStore(ExtensionContext.Namespace.create(JobsExtension.class));
  }
}
