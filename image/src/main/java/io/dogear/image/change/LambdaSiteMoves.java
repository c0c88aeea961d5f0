package io.dogear.image.change;

import static io.dogear.image.change.BuildClasses.binaryName;

import io.dogear.image.change.method.MethodBody;
import io.dogear.image.loader.BuildMapping;
import java.util.*;
import org.objectweb.asm.Handle;
import org.objectweb.asm.commons.Remapper;
import org.objectweb.asm.tree.*;

/**
 * Finds the new names of a class's {@link io.dogear.image.loader.LambdaSite}s. A site's name has
 * its line in it, so even a new comment changes the name.
 */
final class LambdaSiteMoves {
  /** The start of a site's name, and the name of its target. */
  private record Site(String start, String target) {}

  private LambdaSiteMoves() {}

  /** The entries of {@link BuildMapping#lambdaSites} for one class. */
  static Map<String, String> of(BuildPair builds, ClassNode was, ClassNode is) {
    Map<Object, List<Site>> news = sitesOf(builds.now, is, builds.newNames);
    Map<String, String> moves = new HashMap<>();
    sitesOf(builds.old, was, builds.oldNames)
        .forEach(
            (kind, olds) -> {
              List<Site> others = news.getOrDefault(kind, List.of());
              for (int i = 0; i < olds.size() && olds.size() == others.size(); i++) {
                Site site = olds.get(i);
                moves.put(
                    BuildMapping.siteKey(binaryName(is.name), site.start(), site.target()),
                    others.get(i).start());
              }
            });
    return moves;
  }

  /**
   * The sites in the order of the code, by their targets, and a method reference's by its method.
   */
  private static Map<Object, List<Site>> sitesOf(
      BuildClasses build, ClassNode owner, Remapper names) {
    Map<Object, List<Site>> sites = new HashMap<>();
    for (MethodNode method : owner.methods) {
      MethodBody body = build.body(owner, method);
      int earlierSites = 0;
      for (int index = 0; index < body.instructions().size(); index++) {
        if (!(body.instructions().get(index) instanceof InvokeDynamicInsnNode call)) {
          continue;
        }
        if (call.desc.startsWith("()")
            && call.bsmArgs.length > 1
            && call.bsmArgs[1] instanceof Handle target) {
          String home =
              BuildClasses.isLambdaBody(target.getName())
                  ? ""
                  : names.mapMethodName(owner.name, method.name, method.desc) + method.desc;
          String start = method.name + " " + body.lineOf(index) + " " + earlierSites;
          sites
              .computeIfAbsent(
                  List.of(home, call.desc, names.mapValue(target)), _ -> new ArrayList<>())
              .add(new Site(start, target.getName()));
        }
        earlierSites++;
      }
    }
    return sites;
  }
}
