package io.dogear.compatibility;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Marks a class in the package {@code cases} as one case of the matrix, and one row of the table in
 * docs/compatibility.md. The class is a {@link SteppedUse}, or has a {@code main} method, or is a
 * {@link CaseProgram} that says what to run.
 */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE)
public @interface Library {
  /** The name by which its users know the library. */
  String name();

  /** Whether the case is a shape of program, which has a table of its own, and not a library. */
  boolean shape() default false;

  /** What the case keeps in use across its checkpoints. */
  String use();

  /**
   * The jars on the program's class path, as patterns for their artifact ids, such as {@code
   * "jackson-.*"}. The table gives the version of the first. Empty for a part of the JDK.
   */
  String[] jars() default {};

  /** Options for {@code dogear run}, such as {@code "-J-Dname=value"}. */
  String[] options() default {};

  /** Files of the working directory that must equal the unbroken run's. */
  String[] files() default {};

  /** The calls in which the job is saved and then killed, as for {@code dogear check --at}. */
  String[] at() default {"0:3", "0:5"};

  int ranks() default 1;

  /** If checkpoints must decline, some words of the reason. Empty if the job must resume. */
  String declines() default "";
}
