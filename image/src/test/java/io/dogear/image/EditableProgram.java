package io.dogear.image;

import static java.util.stream.Collectors.joining;

import java.util.*;
import java.util.function.LongUnaryOperator;

/**
 * A small random program that can be edited, printed as Java, and run by an interpreter. Each of
 * its variables, functions and statements has a number that no edit changes. The interpreter goes
 * by those numbers, so it knows what a restart on an edited version has to give.
 */
final class EditableProgram {
  private static final int STEPS = 3;

  private enum Home {
    LOCAL,
    STATIC,
    FIELD
  }

  private record Variable(int id, String name, Home home, long initial) {
    String use() {
      return home == Home.FIELD ? "cell." + name : name;
    }
  }

  /** {@code x * factor + offset}, plus two captured values with other weights if it captures. */
  private record Function(
      int id, boolean isLambda, int factor, int offset, boolean captures, boolean inOtherOrder) {}

  private enum Kind {
    ADD,
    APPLY,
    LOG,
    STOP,
    ADD_AFTER_STOP
  }

  private record Statement(int id, Kind kind, int target, int source, int constant) {}

  /** Where the interpreter was saved, and what it held. */
  record State(int step, int statement, Map<Integer, Long> values) {}

  private final Random random;
  private final List<Variable> variables = new ArrayList<>();
  private final List<Function> functions = new ArrayList<>();
  private final List<Statement> loop = new ArrayList<>();
  private int lastId;

  /** The edits that have led to this version. */
  final List<String> edits = new ArrayList<>();

  EditableProgram(long seed) {
    random = new Random(seed * 0x9e3779b97f4a7c15L);
    for (Home home : List.of(Home.LOCAL, Home.LOCAL, Home.LOCAL, Home.STATIC, Home.FIELD)) {
      variables.add(newVariable(home));
    }
    for (int i = 0; i < 3; i++) {
      functions.add(newFunction());
    }
    for (int i = 0; i < 7; i++) {
      loop.add(newStatement(Kind.values()[random.nextInt(Kind.values().length)]));
    }
    loop.add(random.nextInt(loop.size()), newStatement(Kind.STOP));
  }

  private Variable newVariable(Home home) {
    return new Variable(++lastId, "v" + lastId, home, home == Home.LOCAL ? random.nextInt(3) : 0);
  }

  private Function newFunction() {
    int id = ++lastId;
    return new Function(id, random.nextInt(3) > 0, 100 + id, 200 + id, random.nextBoolean(), false);
  }

  private Statement newStatement(Kind kind) {
    int source = kind == Kind.APPLY ? any(functions).id() : any(variables).id();
    return new Statement(++lastId, kind, any(variables).id(), source, 300 + lastId);
  }

  private <T> T any(List<T> items) {
    return items.get(random.nextInt(items.size()));
  }

  private <T> void insert(List<T> items, T item) {
    items.add(random.nextInt(items.size() + 1), item);
  }

  /** Makes one random edit. */
  void edit() {
    int at = random.nextInt(loop.size());
    Statement old = loop.get(at);
    int which = random.nextInt(functions.size());
    Function function = functions.get(which);
    String edit =
        any(
            List.of(
                "constant",
                "operand",
                "insert",
                "delete",
                "move",
                "declare",
                "use new",
                "reorder",
                "rename",
                "new function",
                "move function",
                "fix function",
                "captures"));
    edits.add(edit);
    switch (edit) {
      case "constant" ->
          loop.set(
              at, new Statement(old.id(), old.kind(), old.target(), old.source(), 400 + ++lastId));
      case "operand" -> {
        int source = newStatement(old.kind()).source();
        loop.set(at, new Statement(old.id(), old.kind(), old.target(), source, old.constant()));
      }
      case "insert" -> insert(loop, newStatement(any(List.of(Kind.values()))));
      case "delete" -> loop.remove(at);
      case "move" -> insert(loop, loop.remove(at));
      case "declare" -> insert(variables, newVariable(any(List.of(Home.values()))));
      case "use new" -> {
        Variable added = newVariable(any(List.of(Home.values())));
        insert(variables, added);
        insert(
            loop, new Statement(++lastId, Kind.ADD, any(variables).id(), added.id(), 300 + lastId));
      }
      case "reorder" -> insert(variables, variables.remove(random.nextInt(variables.size())));
      case "rename" -> {
        Variable one = any(variables);
        variables.set(
            variables.indexOf(one),
            new Variable(one.id(), "w" + ++lastId, one.home(), one.initial()));
      }
      case "new function" -> insert(functions, newFunction());
      case "move function" -> insert(functions, functions.remove(which));
      default ->
          functions.set(
              which,
              new Function(
                  function.id(),
                  function.isLambda(),
                  function.factor(),
                  edit.equals("captures") ? function.offset() : 500 + ++lastId,
                  function.captures(),
                  function.inOtherOrder() ^ edit.equals("captures")));
    }
  }

  /** The program as a class of this name. */
  String source(String name) {
    return """
        public class %s {
        %s
          static class Cell {
        %s
          }
          static long pause(long value) { stop(); return value; }
          public static void main(String[] args) {
            arm();
            Cell cell = new Cell();
            long two = args.length, three = args[0].length();
        %s
        %s
            for (int step = 0; step < %d; step++) {
        %s
            }
        %s
            log(cell != null);
          }
        }
        """
        .formatted(
            name,
            declare(Home.STATIC, "static long %s;"),
            declare(Home.FIELD, "long %s;"),
            declare(Home.LOCAL, "long %s = %d;"),
            functions.stream().map(EditableProgram::print).collect(joining("\n")),
            STEPS,
            loop.stream().map(this::print).collect(joining("\n")),
            reported().stream().map(each -> "log(" + each.use() + ");").collect(joining("\n")));
  }

  /** The first variables are logged at the end, in the order in which they were made. */
  private List<Variable> reported() {
    return variables.stream().sorted(Comparator.comparingInt(Variable::id)).limit(5).toList();
  }

  private String declare(Home home, String format) {
    return variables.stream()
        .filter(each -> each.home() == home)
        .map(each -> format.formatted(each.name(), each.initial()))
        .collect(joining("\n"));
  }

  private static String print(Function f) {
    String captured = f.inOtherOrder() ? " + 7 * three + 5 * two" : " + 5 * two + 7 * three";
    String body = "x * " + f.factor() + " + " + f.offset() + (f.captures() ? captured : "");
    return f.isLambda()
        ? "LongUnaryOperator f%d = x -> %s;".formatted(f.id(), body)
        : "LongUnaryOperator f%d = new LongUnaryOperator() { public long applyAsLong(long x) { return %s; } };"
            .formatted(f.id(), body);
  }

  private String print(Statement s) {
    String target = use(s.target());
    return switch (s.kind()) {
      case ADD -> "%s += %s * 3 + %d;".formatted(target, use(s.source()), s.constant());
      case APPLY -> "%s = f%d.applyAsLong(%1$s + %d);".formatted(target, s.source(), s.constant());
      case LOG -> "log(%s + %d);".formatted(use(s.source()), s.constant());
      case STOP -> "stop();";
      case ADD_AFTER_STOP -> "%s += pause(%d) * 2;".formatted(target, 300 + s.id());
    };
  }

  private String use(int variable) {
    return variables.stream().filter(each -> each.id() == variable).findAny().orElseThrow().use();
  }

  /** Runs from the start, and gives the state at each stop. */
  List<State> stops() {
    Map<Integer, Long> values = new HashMap<>();
    variables.forEach(each -> values.put(each.id(), each.initial()));
    List<State> stops = new ArrayList<>();
    run(0, 0, values, new ArrayList<>(), stops);
    return stops;
  }

  /** What is logged from a saved state on, or null if this version lacks the saved statement. */
  List<String> resume(State saved) {
    int at = loop.stream().map(Statement::id).toList().indexOf(saved.statement());
    if (at < 0) {
      return null;
    }
    Map<Integer, Long> values = new HashMap<>(saved.values());
    variables.forEach(each -> values.putIfAbsent(each.id(), each.initial()));
    List<String> log = new ArrayList<>();
    run(saved.step(), at, values, log, new ArrayList<>());
    return log;
  }

  private void run(
      int step, int first, Map<Integer, Long> values, List<String> log, List<State> stops) {
    for (int count = step * loop.size() + first; count < STEPS * loop.size(); count++) {
      Statement s = loop.get(count % loop.size());
      if (s.kind() == Kind.STOP || s.kind() == Kind.ADD_AFTER_STOP) {
        stops.add(new State(count / loop.size(), s.id(), Map.copyOf(values)));
      }
      long target = values.get(s.target());
      switch (s.kind()) {
        case ADD -> values.put(s.target(), target + values.get(s.source()) * 3 + s.constant());
        case APPLY ->
            values.put(s.target(), function(s.source()).applyAsLong(target + s.constant()));
        case LOG -> log.add("" + (values.get(s.source()) + s.constant()));
        case ADD_AFTER_STOP -> values.put(s.target(), target + (300 + s.id()) * 2L);
        case STOP -> {}
      }
    }
    reported().forEach(each -> log.add("" + values.get(each.id())));
    log.add("true");
  }

  private LongUnaryOperator function(int id) {
    Function f = functions.stream().filter(each -> each.id() == id).findAny().orElseThrow();
    return x -> x * f.factor() + f.offset() + (f.captures() ? 5 * 2 + 7 * 3 : 0);
  }
}
