package io.dogear.image.change;

import static io.dogear.image.change.BuildClasses.internalName;

import io.dogear.image.change.HeapDependencies.Trait;
import io.dogear.image.stack.code.CallLocation;
import java.util.*;
import org.jspecify.annotations.Nullable;

/** What all the ranks of a checkpoint need of the program's code. Class names are internal. */
public final class CodeInUse {
  final Set<String> loaded = new HashSet<>();
  final Set<String> initialised = new HashSet<>();

  /** The classes that a heap names. Objects of those classes may be saved. */
  final Set<String> held = new HashSet<>();

  final Set<String> sent = new HashSet<>();
  final Set<HeapDependencies.Lambda> lambdas = new LinkedHashSet<>();
  final Set<CallLocation> sites = new LinkedHashSet<>();
  final Set<Trait> traits = EnumSet.noneOf(Trait.class);

  final GeneratedCode generated = new GeneratedCode();

  /** False if some image does not say what its heap holds, so that any lambda may be saved. */
  boolean knowsLambdas = true;

  int ranks;

  /** False if some rank's main method has returned, and only its other threads run on. */
  boolean allRanksAreInMain = true;

  /** Adds one rank's image, with binary names. An image of format 1 has no dependencies. */
  public void add(
      Collection<String> loadedClasses,
      Collection<String> initialisedClasses,
      Collection<CallLocation> frames,
      @Nullable HeapDependencies heap) {
    addAll(loaded, loadedClasses);
    addAll(initialised, initialisedClasses);
    sites.addAll(frames);
    ranks++;
    allRanksAreInMain &= frames.stream().anyMatch(site -> site.method().equals("main"));
    addAll(held, heap == null ? loadedClasses : heap.classes());
    addAll(sent, heap == null ? loadedClasses : heap.sent());
    lambdas.addAll(heap == null ? Set.of() : heap.lambdas());
    traits.addAll(heap == null ? EnumSet.allOf(Trait.class) : heap.traits());
    knowsLambdas &= heap != null;
  }

  /** Adds the file of a class that a rank has generated, or has loaded with a loader of its own. */
  public void addGenerated(byte[] classFile) {
    generated.add(classFile);
  }

  /** Whether some rank has loaded the class of this binary name. */
  public boolean hasLoaded(String className) {
    return loaded.contains(internalName(className));
  }

  private static void addAll(Set<String> names, Collection<String> binaryNames) {
    binaryNames.forEach(name -> names.add(internalName(name)));
  }

  /** Adds the supertypes of the held classes, whose fields and methods their objects have too. */
  void addSupertypes(BuildClasses build) {
    List.copyOf(held).forEach(name -> held.addAll(build.withSupertypes(name)));
  }

  /** The classes of which objects may be saved, with the generated ones. */
  Set<String> savedClasses() {
    Set<String> all = new TreeSet<>(held);
    all.addAll(generated.names());
    return all;
  }

  boolean isRunning(String className) {
    return sites.stream().anyMatch(site -> internalName(site.className()).equals(className));
  }

  boolean isSavedLambda(String owner, String name, String descriptor) {
    return (!knowsLambdas && loaded.contains(owner) && BuildClasses.isLambdaBody(name))
        || lambdas.stream()
            .anyMatch(
                lambda ->
                    lambda.owner().equals(owner)
                        && lambda.name().equals(name)
                        && lambda.descriptor().equals(descriptor));
  }
}
