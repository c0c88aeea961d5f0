package io.dogear.compatibility.cases;

import io.dogear.compatibility.CaseProgram;
import io.dogear.compatibility.Library;
import io.dogear.compatibility.SourceCompiler;
import java.nio.file.Path;
import java.util.List;

@Library(
    name = "Scala 2.13",
    use = "An `App` with lazy vals, futures, parallel collections, symbols and structural calls",
    jars = {"scala-library", "scala-parallel-collections_2.13"},
    at = {"0:3", "0:6"})
public final class ScalaTwoCase implements CaseProgram {
  @Override
  public List<String> prepare(Path home, String classPath) throws Exception {
    return SourceCompiler.SCALA_2.compile("ScalaTwo.scala", "ScalaTwo", home, classPath);
  }
}
