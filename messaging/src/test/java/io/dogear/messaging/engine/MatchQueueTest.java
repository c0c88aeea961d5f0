package io.dogear.messaging.engine;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MatchQueueTest {
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void findsWhatAWalkOfTheWholeListFinds(boolean holdsPatterns) {
    boolean indexed = false;
    for (long seed = 0; seed < 40; seed++) {
      SplittableRandom random = new SplittableRandom(seed);
      MatchQueue<UnexpectedMessage> queue = new MatchQueue<>(holdsPatterns);
      List<UnexpectedMessage> model = new ArrayList<>();
      for (int step = 0; step < 4000; step++) {
        // It grows and shrinks in turn, so the index is built and dropped.
        if (random.nextInt(100) < (step / 1000 % 2 == 0 ? 60 : 5)) {
          UnexpectedMessage entry = draw(random, holdsPatterns);
          queue.add(entry);
          model.add(entry);
        } else {
          UnexpectedMessage key = draw(random, !holdsPatterns);
          UnexpectedMessage found = queue.find(key.contextId, key.source, key.tag);
          assertThat(found)
              .isSameAs(model.stream().filter(m -> match(m, key)).findFirst().orElse(null));
          indexed |= queue.isIndexed();
          if (found != null) {
            queue.remove(found);
            model.remove(found);
          }
        }
      }
      assertThat(queue.toList()).isEqualTo(model);
    }
    assertThat(indexed).isTrue();
  }

  private static UnexpectedMessage draw(SplittableRandom random, boolean wild) {
    UnexpectedMessage entry = new UnexpectedMessage();
    entry.contextId = random.nextInt(2);
    entry.source = wild && random.nextInt(6) == 0 ? Engine.ANY_SOURCE : 16 * random.nextInt(4);
    entry.tag = wild && random.nextInt(6) == 0 ? Engine.ANY_TAG : random.nextInt(200) - 2;
    return entry;
  }

  private static boolean match(UnexpectedMessage a, UnexpectedMessage b) {
    return a.contextId == b.contextId
        && (a.source == b.source || a.source == Engine.ANY_SOURCE || b.source == Engine.ANY_SOURCE)
        && (a.tag == b.tag || a.tag == Engine.ANY_TAG || b.tag == Engine.ANY_TAG);
  }
}
