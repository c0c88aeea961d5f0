package io.dogear.recovery.control;

import com.grack.nanojson.JsonArray;
import com.grack.nanojson.JsonObject;
import io.dogear.store.local.LocalLayout;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * What the keeper of one disk tells the supervisor.
 *
 * @param keepers all keepers' ranks, in rank 0's report only
 * @param problem why checkpoints can't go to the disk, or ""
 * @param held the portions of the resumed checkpoint that are on the disk
 * @param answers by the name of a task, how the latest such task has ended
 */
public record DiskReport(
    List<Integer> keepers,
    LocalLayout.Disk disk,
    String problem,
    List<Integer> held,
    Map<Task, Answer> answers) {
  /** The tasks that {@link DiskOrders} gives. */
  public enum Task {
    PROTECT,
    COPY_DRAFT,
    COPY
  }

  /**
   * The end of a task.
   *
   * @param subject the number of the task's draft, or the target of its copy
   * @param failure why the task failed, or ""
   */
  public record Answer(String subject, String failure) {}

  /** The same report, with a task ended. */
  public DiskReport with(Task task, Answer answer) {
    Map<Task, Answer> all = new HashMap<>(answers);
    all.put(task, answer);
    return new DiskReport(keepers, disk, problem, held, all);
  }

  public DiskReport holding(List<Integer> portions) {
    return new DiskReport(keepers, disk, problem, portions, answers);
  }

  public JsonObject toJson() {
    JsonObject json =
        JsonObject.builder()
            .array("keepers", keepers)
            .array("hosts", disk.hosts())
            .array("ranks", disk.ranks())
            .value("problem", problem)
            .array("held", held)
            .done();
    answers.forEach(
        (task, answer) -> json.put(Json.word(task), List.of(answer.subject, answer.failure)));
    return json;
  }

  public static DiskReport fromJson(JsonObject json) {
    Map<Task, Answer> answers = new HashMap<>();
    for (Task task : Task.values()) {
      JsonArray answer = json.getArray(Json.word(task));
      if (answer != null) {
        answers.put(task, new Answer(answer.getString(0), answer.getString(1)));
      }
    }
    return new DiskReport(
        integers(json, "keepers"),
        new LocalLayout.Disk(Json.strings(json, "hosts"), integers(json, "ranks")),
        json.getString("problem"),
        integers(json, "held"),
        answers);
  }

  private static List<Integer> integers(JsonObject json, String key) {
    return json.getArray(key).stream().map(each -> ((Number) each).intValue()).toList();
  }
}
