package io.dogear.recovery.supervisor;

import io.dogear.base.failure.RestartRefusedException;
import io.dogear.image.settings.JvmOptions;
import io.dogear.recovery.control.ProgramInvocation;

/**
 * Stops a command that the locale has garbled. A JVM replaces the bytes that its locale can't
 * decode, and would then work in a directory of another name or pass other arguments on.
 */
final class LocaleCheck {
  private static final char REPLACEMENT = '\uFFFD';

  private LocaleCheck() {}

  static void requireReadable(ProgramInvocation invocation) {
    require("the working directory", System.getProperty("user.dir"));
    require("the class path", invocation.classPath());
    for (String argument : invocation.arguments()) {
      require("the argument", argument);
    }
  }

  private static void require(String what, String text) {
    String encoding = System.getProperty(JvmOptions.NAME_ENCODING);
    if (!encoding.equals("UTF-8") && text.indexOf(REPLACEMENT) >= 0) {
      throw new RestartRefusedException(
          ("%s %s can't be read in this locale, whose encoding is %s. Set LC_ALL to a UTF-8"
                  + " locale (`locale -a` lists them)")
              .formatted(what, text, encoding));
    }
  }
}
