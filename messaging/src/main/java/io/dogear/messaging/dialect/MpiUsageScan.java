package io.dogear.messaging.dialect;

import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassModel;
import java.lang.classfile.constantpool.FieldRefEntry;
import java.lang.classfile.constantpool.MemberRefEntry;
import java.lang.classfile.constantpool.PoolEntry;
import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What a program's class files say about its use of MPI, read without loading them. */
public final class MpiUsageScan {
  /** Classes are read nearest to {@code main} first, so this cuts off only distant libraries. */
  private static final int MAX_CLASSES = 1000;

  private static final Set<String> IN_BOTH_DIALECTS =
      Set.of("<init>", "Init", "Finalize", "clone", "free", "queryThread");

  private final Set<String> seen = new HashSet<>();
  private final Queue<String> unread = new ArrayDeque<>();
  private final Set<String> missing = new LinkedHashSet<>();
  private final Map<String, ClassModel> classes = new LinkedHashMap<>();
  private final String mainClass;
  private int mpiJavaLead;

  private MpiUsageScan(String mainClass) {
    this.mainClass = mainClass;
  }

  /**
   * Reads a main class and the classes whose members it uses, directly or not.
   *
   * @param classFiles gives the program's class file of an internal name, or null
   */
  public static MpiUsageScan of(String mainClass, Function<String, byte @Nullable []> classFiles) {
    MpiUsageScan scan = new MpiUsageScan(mainClass.replace('.', '/'));
    scan.follow(scan.mainClass);
    int read = 0;
    while (read < MAX_CLASSES && !scan.unread.isEmpty()) {
      String name = scan.unread.remove();
      byte[] classFile = classFiles.apply(name);
      if (classFile != null) {
        scan.read(name, classFile);
        read++;
      }
    }
    return scan;
  }

  /** The dialect of most of the MPI methods that the program calls. */
  public Dialect dialect() {
    return mpiJavaLead > 0 ? Dialect.MPI_JAVA : Dialect.OPEN_MPI;
  }

  /**
   * What {@code main} expects in its arguments, in a run where the user gives this many. MPJ
   * Express and mpiJava 1.2 share a dialect, so only the program's use of them tells the two apart.
   */
  public ArgumentUse.Guess arguments(int given) {
    return dialect() == Dialect.OPEN_MPI
        ? new ArgumentUse.Guess(ArgumentConvention.PLAIN, true)
        : ArgumentFlow.of(mainClass, classes).guess(given);
  }

  /** A sentence for each call that Dogear leaves out. The program may never reach it. */
  public List<String> missingCalls() {
    return List.copyOf(missing);
  }

  private void read(String name, byte[] classFile) {
    try {
      ClassModel model = ClassFile.of().parse(classFile);
      classes.put(name, model);
      model.superclass().ifPresent(parent -> follow(parent.asInternalName()));
      for (PoolEntry entry : model.constantPool()) {
        if (entry instanceof MemberRefEntry member) {
          String owner = member.owner().asInternalName();
          follow(owner);
          if (!(member instanceof FieldRefEntry)) {
            noteCall(name, owner, member.name().stringValue());
          }
        }
      }
    } catch (IllegalArgumentException unreadable) {
      // The JVM reports a damaged or too new class file better, and only if it is used.
    }
  }

  private void follow(String name) {
    if (!name.startsWith("[") && !name.startsWith("java/") && !isMpi(name) && seen.add(name)) {
      unread.add(name);
    }
  }

  private void noteCall(String caller, String owner, String method) {
    if (!isMpi(owner)) {
      return;
    }
    if (!IN_BOTH_DIALECTS.contains(method)) {
      // A class file has only names, some of methods that Dogear lacks, so their style must tell.
      boolean capitalised = Character.isUpperCase(method.charAt(0));
      mpiJavaLead += capitalised && !method.equals("InitThread") ? 1 : -1;
    }
    String feature = MissingCall.feature(method);
    if (feature != null) {
      missing.add(MissingCall.sentence(caller.replace('/', '.'), owner, method, feature));
    }
  }

  private static boolean isMpi(String internalName) {
    return Linkage.isProvided(internalName.replace('/', '.'));
  }
}
