package io.dogear.image.stack.code;

import static java.util.Objects.requireNonNull;
import static org.objectweb.asm.Opcodes.ASM9;
import static org.objectweb.asm.Opcodes.RETURN;

import io.dogear.image.loader.ProgramLoader;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.tree.MethodNode;

/**
 * Readies a program's classes for a restart as they load: a class that was initialised gets an
 * empty initialiser, and a class with a saved frame gets a copy of its method for each site.
 *
 * <p>A copy has the name of its original, so stack traces are unchanged. It is private, and all
 * else in the class stays as it was, so even the default {@code serialVersionUID} is the same.
 */
public final class ResumeTransformer {
  private final ProgramLoader loader;
  private final Map<String, Set<CallLocation>> sitesByClass = new HashMap<>();
  private final Map<CallLocation, Signature> signatures = new HashMap<>();

  /**
   * How to find a copy.
   *
   * @param descriptor takes the frame's object unless it is the receiver, a {@link ReentryCursor},
   *     and any number of nulls
   * @param isStatic whether the copy has no receiver
   */
  public record Signature(String descriptor, boolean isStatic) {}

  /** Patches a loader that has loaded none of these classes yet. */
  public ResumeTransformer(
      ProgramLoader loader, Collection<String> initialised, Collection<CallLocation> sites) {
    this.loader = loader;
    for (CallLocation site : sites) {
      if (!site.isJdks()) {
        sitesByClass.computeIfAbsent(site.className(), _ -> new LinkedHashSet<>()).add(site);
      }
    }
    Set<String> patched = new HashSet<>(initialised);
    patched.addAll(sitesByClass.keySet());
    for (String name : patched) {
      loader.patch(name, classFile -> patch(name, classFile));
    }
  }

  /** Whether a descriptor is that of a copy, or of the call by which one enters the next. */
  public static boolean isCopy(String descriptor) {
    return descriptor.contains(BytecodeEmitter.REENTRY);
  }

  /** The copy for a site, whose class must have loaded. */
  public Signature signatureOf(CallLocation site) {
    return requireNonNull(signatures.get(site));
  }

  private byte[] patch(String className, byte[] classFile) {
    ClassReader reader = new ClassReader(classFile);
    ClassWriter writer = new ClassWriter(reader, 0);
    reader.accept(new WithoutInitialiser(writer), 0);
    Map<String, Integer> namesakes = new HashMap<>();
    for (CallLocation site : sitesByClass.getOrDefault(className, Set.of())) {
      int number = namesakes.getOrDefault(site.method(), 0) + 1;
      namesakes.put(site.method(), number);
      MethodNode copy =
          new MethodCopy(new MethodCode(classFile, site, loader), site).build(padding(number));
      copy.accept(writer);
      boolean isStatic = copy.desc.startsWith(BytecodeEmitter.OBJECT, 1);
      signatures.put(site, new Signature(copy.desc, isStatic));
    }
    return writer.toByteArray();
  }

  /** Spells a positive number's binary digits, after the first, as parameter types. */
  private static String padding(int number) {
    StringBuilder types = new StringBuilder();
    for (int rest = number; rest > 1; rest >>= 1) {
      types.append((rest & 1) == 0 ? "[Z" : "[B");
    }
    return types.toString();
  }

  private static final class WithoutInitialiser extends ClassVisitor {
    WithoutInitialiser(ClassVisitor target) {
      super(ASM9, target);
    }

    @Override
    public @Nullable MethodVisitor visitMethod(
        int access,
        String name,
        String descriptor,
        @Nullable String signature,
        String @Nullable [] exceptions) {
      MethodVisitor code = super.visitMethod(access, name, descriptor, signature, exceptions);
      if (!name.equals("<clinit>")) {
        return code;
      }
      code.visitCode();
      code.visitInsn(RETURN);
      code.visitMaxs(0, 0);
      return null;
    }
  }
}
