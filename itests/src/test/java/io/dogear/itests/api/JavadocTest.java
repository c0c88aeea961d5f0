package io.dogear.itests.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.source.tree.ClassTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.ModifiersTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.VariableTree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.TreePath;
import com.sun.source.util.Trees;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import javax.lang.model.element.Modifier;
import javax.tools.JavaCompiler;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Doclint checks what the comments say. It cannot demand a comment without also demanding a tag for
 * each parameter, so this test does that.
 */
class JavadocTest {
  @Test
  void everyMemberOfTheUsersPackagesHasAComment() throws IOException {
    List<Path> sources = new ArrayList<>();
    for (String name : System.getProperty("dogear.api.packages").split("\\|", -1)) {
      int before = sources.size();
      for (Path module : list(Path.of(System.getProperty("dogear.root")))) {
        list(module.resolve("src/main/java").resolve(name.replace('.', '/'))).stream()
            .filter(file -> file.toString().endsWith(".java"))
            .forEach(sources::add);
      }
      assertThat(sources).as(name).hasSizeGreaterThan(before);
    }
    assertThat(uncommented(sources)).isEmpty();
  }

  @Test
  void aMissingCommentIsNoticed(@TempDir Path directory) throws IOException {
    Path source =
        Files.writeString(
            directory.resolve("A.java"),
            """
            /** A. */
            public class A {
              public int field;
              protected A() {}
              /** Commented. */ public void commented() {}
              @Override public String toString() { return ""; }
              void internal() {}
              class Hidden { public void hidden() {} }
              public interface B { void implicit(); }
              /** C. */ public enum C { CONSTANT }
            }
            """);
    assertThat(uncommented(List.of(source)))
        .containsExactly("A.field", "A.<init>", "A.B", "A.B.implicit", "A.C.CONSTANT");
  }

  private static List<Path> list(Path directory) throws IOException {
    if (!Files.isDirectory(directory)) {
      return List.of();
    }
    try (Stream<Path> entries = Files.list(directory)) {
      return entries.toList();
    }
  }

  private static List<String> uncommented(List<Path> sources) throws IOException {
    JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
    List<String> found = new ArrayList<>();
    try (var files = compiler.getStandardFileManager(null, null, UTF_8)) {
      var units = files.getJavaFileObjectsFromPaths(sources);
      JavacTask task = (JavacTask) compiler.getTask(null, files, null, null, null, units);
      for (CompilationUnitTree unit : task.parse()) {
        for (Tree type : unit.getTypeDecls()) {
          check(Trees.instance(task), new TreePath(new TreePath(unit), type), "", found);
        }
      }
    }
    return found;
  }

  private static void check(Trees trees, TreePath path, String owner, List<String> found) {
    record Declaration(CharSequence name, ModifiersTree modifiers) {}
    Declaration declaration =
        switch (path.getLeaf()) {
          case ClassTree type -> new Declaration(type.getSimpleName(), type.getModifiers());
          case MethodTree method -> new Declaration(method.getName(), method.getModifiers());
          case VariableTree field -> new Declaration(field.getName(), field.getModifiers());
          default -> null;
        };
    if (declaration == null || !needsComment(declaration.modifiers, path.getParentPath())) {
      return;
    }
    if (trees.getDocComment(path) == null) {
      found.add(owner + declaration.name);
    }
    if (path.getLeaf() instanceof ClassTree type) {
      for (Tree member : type.getMembers()) {
        check(trees, new TreePath(path, member), owner + declaration.name + ".", found);
      }
    }
  }

  private static boolean needsComment(ModifiersTree modifiers, TreePath owner) {
    Tree.Kind kind = owner.getLeaf().getKind();
    boolean visible =
        (kind == Tree.Kind.INTERFACE || kind == Tree.Kind.ANNOTATION_TYPE)
            ? !modifiers.getFlags().contains(Modifier.PRIVATE)
            : modifiers.getFlags().contains(Modifier.PUBLIC)
                || modifiers.getFlags().contains(Modifier.PROTECTED);
    return visible
        && modifiers.getAnnotations().stream()
            .noneMatch(annotation -> annotation.getAnnotationType().toString().equals("Override"));
  }
}
