package io.dogear.compatibility.cases;

import io.dogear.compatibility.CaseProgram;
import io.dogear.compatibility.Library;
import java.nio.file.Path;
import java.util.List;

@Library(
    name = "Clojure",
    use = "A script with a protocol, a record, an atom, lazy sequences, futures and `eval`",
    jars = {"clojure", "spec.alpha", "core.specs.alpha"})
public final class ClojureCase implements CaseProgram {
  @Override
  public List<String> prepare(Path home, String classPath) {
    return List.of("-cp", classPath, "clojure.main", "@io/dogear/compatibility/cases/cells.clj");
  }
}
