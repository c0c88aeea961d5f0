package io.dogear.image.jdk.type;

import io.dogear.base.jdk.JdkInternals;
import io.dogear.base.record.Stateful;
import java.lang.reflect.Proxy;
import java.util.Objects;

/** Whose a class is: the JDK's, Dogear's or the program's. */
public final class ClassOrigin {
  private ClassOrigin() {}

  /** Whether this class is the JDK's. A proxy class is no one's. */
  public static boolean isJdk(Class<?> type) {
    return JdkInternals.isJdks(type) && !Proxy.isProxyClass(type);
  }

  /** Whether this is one of Dogear's classes, whose fields are never stored. */
  public static boolean isDogear(Class<?> type) {
    if (!JdkInternals.isDogears(type)) {
      return false;
    }
    String name = type.getName();
    if (!name.startsWith("io.dogear.")) {
      return name.startsWith("mpi.") || name.startsWith("mpjbuf.");
    }
    return Stateful.class.isAssignableFrom(type) || liesBesidePackageInfo(type);
  }

  /** Each of Dogear's packages has a package-info, which other code in that package lacks. */
  private static boolean liesBesidePackageInfo(Class<?> type) {
    try {
      String name = type.getPackageName().concat(".package-info");
      Class<?> info = Class.forName(name, false, type.getClassLoader());
      return Objects.equals(info.getProtectionDomain(), type.getProtectionDomain());
    } catch (ClassNotFoundException _) {
      return false;
    }
  }

  /** Whether this is one of Dogear's classes outside its API, whose name is never stored either. */
  public static boolean isInternal(Class<?> type) {
    return type.getName().startsWith("io.dogear.") && isDogear(type);
  }

  /** A class's name as its source has it, for messages. */
  public static String shortName(Class<?> type) {
    if (JdkInternals.isLambda(type)) {
      return "a lambda in " + shortName(type.getNestHost());
    }
    String name = type.getTypeName();
    int nested = name.lastIndexOf('$') + 1;
    boolean named = nested > 0 && nested < name.length() && Character.isLetter(name.charAt(nested));
    return name.substring(named ? nested : name.lastIndexOf('.') + 1);
  }
}
