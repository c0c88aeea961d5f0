package io.dogear.image.change;

import static io.dogear.image.change.BuildPair.describe;

import io.dogear.image.change.CallGraph.Call;
import io.dogear.image.change.CallGraph.Time;
import io.dogear.image.change.HeapDependencies.Trait;
import java.util.*;
import java.util.function.BiConsumer;
import java.util.regex.Pattern;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.*;

/**
 * Finds changes to the code by which saved data is arranged. A hash table, a sorted tree or a
 * sorted array that the old code has filled would silently miss its keys under the new code.
 */
final class KeyMethods {
  private static final String COMPARATOR = "java/util/Comparator";
  private static final String COMPARE = "(Ljava/lang/Object;Ljava/lang/Object;)I";
  private static final String OF_TWO_OBJECTS =
      "(Ljava/lang/Object;Ljava/lang/Object;)Ljava/lang/Object;";
  private static final String COMPARE_TO = "(Ljava/lang/Object;)I";

  /** Tables other than the JDK's have their own names for a hash function. */
  private static final Pattern HASH = Pattern.compile("(?i).*hash(code|eq|of)?");

  /** The interfaces of what {@code Comparator.comparing} takes. */
  private static final String KEY_FUNCTION = "java/util/function/(To\\w+)?Function";

  private static final String SORTED_IN_RUNTIME = ".*/[^/]*(Tree|Sorted|Priority)[^/]*";
  private static final String GROOVY_COMPARATOR = ".*/(ConvertedClosure|OrderBy|ClosureComparator)";

  /** A class that sorts or searches has one of these in its file. */
  private static final String[] ORDER_WORDS = {"ompar", "earch", "sort", "Sort", "math/Order"};

  private final CallGraph graph;
  private final CodeInUse use;
  private final List<ChangedMethod> changed;
  private final BiConsumer<String, String> refusal;
  private final Set<ChangedMethod> refused = new HashSet<>();

  private KeyMethods(
      CallGraph graph,
      CodeInUse use,
      List<ChangedMethod> changed,
      BiConsumer<String, String> refusal) {
    this.graph = graph;
    this.use = use;
    this.changed = changed;
    this.refusal = refusal;
  }

  /** Reports the class of each changed method that a saved key's hash or order may depend on. */
  static void check(
      CallGraph old,
      CodeInUse use,
      List<ChangedMethod> changed,
      BiConsumer<String, String> refusal) {
    KeyMethods keys = new KeyMethods(old, use, changed, refusal);
    keys.refuse(keys.hashes(), "saved hash tables may depend on it");
    if (use.traits.contains(Trait.SORTED)
        || use.held.stream()
            .anyMatch(name -> Languages.isRuntime(name) && name.matches(SORTED_IN_RUNTIME))) {
      SavedCodeSearch orders = keys.naturalOrders();
      keys.addSavedComparators(orders, true);
      keys.refuse(orders.run(), "saved sorted collections may depend on it");
    }
    keys.checkSearches();
  }

  private void refuse(Set<ChangedMethod> methods, String why) {
    for (ChangedMethod each : methods) {
      if (refused.add(each)) {
        refusal.accept(
            each.owner().name,
            describe(each.owner(), each.method()) + " is not the same, and " + why);
      }
    }
  }

  private Set<ChangedMethod> hashes() {
    SavedCodeSearch search = new SavedCodeSearch(graph, use, changed);
    for (String name : use.savedClasses()) {
      search.add(name, "hashCode", "()I");
      search
          .methodsOf(name)
          .filter(method -> method.desc.endsWith(")I") && HASH.matcher(method.name).matches())
          .forEach(method -> search.add(name, method.name, method.desc));
    }
    use.lambdas.stream().filter(lambda -> lambda.type().contains("Hash")).forEach(search::add);
    return search.run();
  }

  private SavedCodeSearch naturalOrders() {
    SavedCodeSearch search = new SavedCodeSearch(graph, use, changed);
    use.savedClasses().forEach(name -> search.add(name, "compareTo", COMPARE_TO));
    return search;
  }

  private void addSavedComparators(SavedCodeSearch search, boolean withKeyFunctions) {
    // Every Clojure function is a Comparator, and the runtime always has an empty sorted map.
    boolean clojureCompares =
        use.traits.contains(Trait.SORTED)
            || use.held.contains("clojure/lang/PersistentTreeMap$Node");
    for (String name : use.savedClasses()) {
      Set<String> types = search.withSupertypes(name);
      if (types.contains(Languages.CLOJURE_FUNCTION)) {
        if (clojureCompares && !Languages.isRuntime(name)) {
          search.add(new CallTarget(name, "invoke", OF_TWO_OBJECTS, true));
        }
        continue;
      } else if (Languages.isRuntime(name) && name.matches(GROOVY_COMPARATOR)) {
        search
            .savedSubtypesOf(Languages.GROOVY_CLOSURE)
            .forEach(closure -> search.add(closure, "doCall", ""));
      }
      search.add(name, "compare", types.contains(COMPARATOR) ? COMPARE : "");
    }
    for (HeapDependencies.Lambda lambda : use.lambdas) {
      if (search.withSupertypes(lambda.type()).contains(COMPARATOR)
          || (withKeyFunctions && lambda.type().matches(KEY_FUNCTION))) {
        search.add(lambda);
      }
    }
    // An image does not list the saved lambdas of generated classes, so any of those may be saved.
    use.generated.all().forEach(node -> addComparatorsMadeIn(node, search));
  }

  /** Adds the lambdas that are comparators, or are handed to a call that orders by them. */
  private void addComparatorsMadeIn(ClassNode owner, SavedCodeSearch search) {
    for (MethodNode method : owner.methods) {
      List<CallTarget> lambdas = new ArrayList<>();
      for (AbstractInsnNode instruction : method.instructions) {
        if (instruction instanceof InvokeDynamicInsnNode site) {
          lambdas.addAll(CallTarget.of(owner, site));
          if (!givesComparator(site.desc, search)) {
            continue;
          }
        } else if (!(instruction instanceof MethodInsnNode call)) {
          continue;
        } else if (!givesComparator(call.desc, search) && !isSort(call.name)) {
          lambdas.clear();
        }
        lambdas.stream().filter(each -> !each.owner().isEmpty()).forEach(search::add);
        lambdas.clear();
      }
    }
  }

  private static boolean givesComparator(String descriptor, SavedCodeSearch search) {
    Type result = Type.getReturnType(descriptor);
    return result.getSort() == Type.OBJECT
        && search.withSupertypes(result.getInternalName()).contains(COMPARATOR);
  }

  /**
   * An array or a library's collection does not show that it is sorted. But its order only matters
   * to code that searches it, or compares its elements in some other way than by sorting them anew.
   */
  private void checkSearches() {
    Set<ChangedMethod> natural = naturalOrders().run();
    SavedCodeSearch search = naturalOrders();
    addSavedComparators(search, false);
    graph.loadedClassesMentioning(ORDER_WORDS).forEach(node -> addComparatorsMadeIn(node, search));
    for (String name : use.loaded) {
      if (!Languages.isRuntime(name)
          && graph.build.withSupertypes(name).contains(COMPARATOR)
          && !graph.build.withSupertypes(name).contains(Languages.CLOJURE_FUNCTION)) {
        search.add(name, "compare", COMPARE);
      }
    }
    Set<ChangedMethod> all = search.run();
    if (refused.containsAll(all) || !mayHaveArranged()) {
      return;
    }
    Iterator<Call> calls = graph.classesMentioning(ORDER_WORDS).flatMap(graph::callsIn).iterator();
    while (calls.hasNext() && !refused.containsAll(all)) {
      Call call = calls.next();
      if (isSearch(call, search) && graph.mayRun(call.place(), Time.AFTER)) {
        refuse(
            usesNaturalOrder(call.target()) ? natural : all,
            "%s may search saved data that is sorted by it"
                .formatted(describe(call.place().owner(), call.place().method())));
      }
    }
  }

  private boolean mayHaveArranged() {
    SavedCodeSearch nothing = new SavedCodeSearch(graph, use, changed);
    return graph
        .loadedClassesMentioning(ORDER_WORDS)
        .flatMap(graph::callsIn)
        .filter(call -> isSort(call.target().name()) || isSearch(call, nothing))
        .anyMatch(call -> graph.mayRun(call.place(), Time.BEFORE));
  }

  private static boolean isSort(String method) {
    return method.matches("(?i).*sort.*");
  }

  /**
   * Whether a call looks for an object in an order, or compares two objects.
   *
   * @param orders has the code of the orders themselves, whose comparisons search nothing
   */
  private static boolean isSearch(Call call, SavedCodeSearch orders) {
    MethodNode caller = call.place().method();
    if (caller.name.matches("compare(To)?|equals")
        || (BuildClasses.isLambdaBody(caller.name) && orders.hasEntered(caller))) {
      return false;
    }
    String owner = call.target().owner();
    String name = call.target().name();
    if (name.startsWith("binarySearch") || (owner.startsWith("scala/") && name.equals("search"))) {
      return !call.target().descriptor().matches("\\(\\[[^L\\[].*");
    } else if (owner.startsWith("scala/math/Order")) {
      return name.matches("compare|[lg]t(eq)?|\\$(less|greater)(\\$eq)?");
    }
    return name.matches("compare(To)?")
        && (owner.matches("java/(util/Comparator|lang/Comparable)")
            || (!owner.startsWith("java/") && takesObject(call.target().descriptor())));
  }

  private static boolean takesObject(String descriptor) {
    return descriptor.isEmpty() || descriptor.matches("\\([L\\[].*");
  }

  private static boolean usesNaturalOrder(CallTarget search) {
    return search.name().equals("compareTo")
        || (search.owner().startsWith("java/")
            && !search.owner().equals(COMPARATOR)
            && !search.descriptor().contains(COMPARATOR));
  }
}
