package io.dogear.compatibility.cases;

import io.dogear.compatibility.CaseProgram;
import io.dogear.compatibility.Library;
import io.dogear.compatibility.SourceCompiler;
import java.nio.file.Path;
import java.util.List;

@Library(
    name = "Groovy, dynamic",
    use =
        "A script with a trait, `methodMissing`, a changed metaclass, closures that stand for interfaces, and waiting threads",
    jars = {"groovy"},
    at = {"0:2", "0:4", "0:5", "0:9"})
public final class GroovyDynamicCase implements CaseProgram {
  @Override
  public List<String> prepare(Path home, String classPath) throws Exception {
    return SourceCompiler.GROOVY.compile("GroovyDynamic.groovy", "GroovyDynamic", home, classPath);
  }
}
