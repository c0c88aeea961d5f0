package io.dogear.compatibility.cases;

import io.dogear.compatibility.CaseProgram;
import io.dogear.compatibility.Library;
import io.dogear.compatibility.SourceCompiler;
import java.nio.file.Path;
import java.util.List;

@Library(
    name = "Scala 3",
    use = "Lazy vals, enums, futures, a promise, parallel collections and a lazy list",
    jars = {"scala3-library_3", "scala-library", "scala-parallel-collections_3"},
    at = {"0:3", "0:7", "0:11"})
public final class ScalaThreeCase implements CaseProgram {
  @Override
  public List<String> prepare(Path home, String classPath) throws Exception {
    return SourceCompiler.SCALA_3.compile("ScalaThree.scala", "ScalaThree", home, classPath);
  }
}
