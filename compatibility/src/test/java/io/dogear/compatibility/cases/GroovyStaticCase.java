package io.dogear.compatibility.cases;

import io.dogear.compatibility.CaseProgram;
import io.dogear.compatibility.Library;
import io.dogear.compatibility.SourceCompiler;
import java.nio.file.Path;
import java.util.List;

@Library(
    name = "Groovy, static",
    use = "Closures, ranges and immutable classes under `@CompileStatic`",
    jars = {"groovy"},
    at = {"0:3", "0:6"})
public final class GroovyStaticCase implements CaseProgram {
  @Override
  public List<String> prepare(Path home, String classPath) throws Exception {
    return SourceCompiler.GROOVY.compile("GroovyStatic.groovy", "GroovyStatic", home, classPath);
  }
}
