package p;

import static io.dogear.image.Probe.*;
import static java.lang.constant.ConstantDescs.*;
import static java.lang.invoke.MethodType.methodType;

import java.lang.classfile.ClassFile;
import java.lang.constant.*;
import java.lang.invoke.*;
import java.util.*;

/** A generated class whose call sites and constants come from the program's own bootstrap methods. */
public class Bootstraps {
  static final List<MutableCallSite> SITES = new ArrayList<>();

  static CallSite site(MethodHandles.Lookup caller, String name, MethodType type, int first) throws Exception {
    log("linked " + name);
    MethodHandle next = MethodHandles.lookup().findStatic(Bootstraps.class, "next", methodType(int.class, int.class, int[].class));
    SITES.add(new MutableCallSite(MethodHandles.insertArguments(next, 0, first)));
    return SITES.getLast();
  }

  static int[] counter(MethodHandles.Lookup caller, String name, Class<?> type) {
    log("made " + name);
    return new int[1];
  }

  static int next(int first, int[] counter) {
    return first + stopInt(++counter[0]);
  }

  public static void main(String[] args) throws Throwable {
    ClassDesc self = ClassDesc.of("p.Bootstraps");
    var counter = DynamicConstantDesc.ofNamed(ofConstantBootstrap(self, "counter", CD_int.arrayType()), "count", CD_int.arrayType());
    var site = DynamicCallSiteDesc.of(ofCallsiteBootstrap(self, "site", CD_CallSite, CD_int), "step", MethodTypeDesc.of(CD_int, CD_int.arrayType()), 100);
    byte[] bytes =
        ClassFile.of()
            .build(
                ClassDesc.of("p.Dynamic"),
                type ->
                    type.withMethodBody(
                        "run",
                        MethodTypeDesc.of(CD_int),
                        ClassFile.ACC_STATIC,
                        code -> code.ldc(counter).invokedynamic(site).ldc(counter).invokedynamic(site).iadd().ireturn()));
    MethodHandles.Lookup lookup = MethodHandles.lookup();
    MethodHandle run = lookup.findStatic(lookup.defineClass(bytes), "run", methodType(int.class));
    arm();
    log((int) run.invokeExact());
    SITES.getFirst().setTarget(MethodHandles.empty(SITES.getFirst().type()));
    log((int) run.invokeExact());
    log((int) run.invokeExact() + " " + SITES.size());
  }
}
