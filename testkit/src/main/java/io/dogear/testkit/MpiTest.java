package io.dogear.testkit;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * A test whose body runs on real ranks, each a JVM of its own, between {@code MPI.Init} and {@code
 * MPI.Finalize}. What any rank throws fails the test.
 *
 * <p>Each rank makes an instance of the class and runs its {@code BeforeEach} and {@code AfterEach}
 * methods too. Neither these, the constructor nor the test may have parameters.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.ANNOTATION_TYPE})
@Test
@ExtendWith(RanksExtension.class)
public @interface MpiTest {
  /** The number of ranks. */
  int ranks() default 2;

  /**
   * If above 0, the test is checked as by {@code dogear check}, with kills in this many calls. The
   * test must pass in each run and print the same, and no real part of it may be unsavable.
   */
  int kills() default 0;

  /** Seeds the choice of those calls. */
  long seed() default 0;

  /**
   * The calls to checkpoint and kill in, in place of a choice: {@code
   * RANK:CALL[+DELAY][:kill=RANK]}.
   */
  String[] at() default {};

  /** Options for the ranks' JVMs, such as {@code -Xmx2g}. */
  String[] jvmOptions() default {};

  /** The seconds after which a run counts as hung, or 0 for the default of 3 minutes. */
  int timeoutSeconds() default 0;
}
