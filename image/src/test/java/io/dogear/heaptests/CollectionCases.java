package io.dogear.heaptests;

import static io.dogear.heaptests.HeapCase.check;

import java.time.DayOfWeek;
import java.util.*;
import java.util.concurrent.*;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Collections with their iterators and views, and tables whose keys get other hashes. */
@SuppressWarnings({"ReferenceEquality", "JdkObsolete", "IdentityHashMapUsage"})
final class CollectionCases {
  private CollectionCases() {}

  /** The restoring JVM gives these other hashes first. */
  static final List<Object> MOVED =
      List.of(
          DayOfWeek.MONDAY,
          DayOfWeek.FRIDAY,
          DayOfWeek.SUNDAY,
          Stack.class,
          BitSet.class,
          Vector.class);

  record Key(Object part, int number) {}

  record Colliding(Object part, int number) {
    @Override
    public int hashCode() {
      return part.hashCode();
    }
  }

  static final class Lru extends LinkedHashMap<Integer, String> {
    int evictions;

    Lru() {
      super(16, 0.75f, true);
    }

    @Override
    protected boolean removeEldestEntry(Map.Entry<Integer, String> eldest) {
      evictions += size() > 3 ? 1 : 0;
      return size() > 3;
    }
  }

  static List<HeapCase> all() {
    List<HeapCase> cases = new ArrayList<>();
    List<Supplier<Collection<Integer>>> collections =
        List.of(
            ArrayList::new,
            LinkedList::new,
            ArrayDeque::new,
            Vector::new,
            () -> new HashSet<>(1000),
            LinkedHashSet::new,
            () -> new TreeSet<>(Comparator.reverseOrder()),
            PriorityQueue::new,
            CopyOnWriteArrayList::new,
            ConcurrentLinkedQueue::new,
            ConcurrentLinkedDeque::new,
            ConcurrentSkipListSet::new,
            ConcurrentHashMap::newKeySet,
            () -> new ArrayBlockingQueue<>(99),
            LinkedBlockingQueue::new,
            PriorityBlockingQueue::new,
            LinkedTransferQueue::new,
            () -> Collections.synchronizedList(new ArrayList<>()),
            () -> Collections.newSetFromMap(new Hashtable<>()));
    for (Supplier<Collection<Integer>> empty : collections) {
      cases.add(
          new HeapCase(
              "half way through a " + empty.get().getClass().getName(),
              () -> {
                Collection<Integer> all = empty.get();
                new Random(3).ints(40).forEach(all::add);
                Iterator<Integer> iterator = all.iterator();
                Integer first = iterator.next();
                return () -> {
                  List<Object> seen = rest(iterator);
                  check(all.remove(first) && all.add(first) && seen.size() == 39);
                  return seen + " " + all;
                };
              }));
    }
    List<Supplier<Map<Object, Integer>>> maps =
        List.of(
            HashMap::new,
            LinkedHashMap::new,
            Hashtable::new,
            ConcurrentHashMap::new,
            WeakHashMap::new,
            IdentityHashMap::new);
    for (Supplier<Map<Object, Integer>> empty : maps) {
      String name = empty.get().getClass().getSimpleName();
      cases.add(
          new HeapCase(
              "half way through a " + name + " keyed by identity",
              () -> {
                Map<Object, Integer> map = empty.get();
                List<Object> keys = IntStream.range(0, 50).mapToObj(_ -> new Object()).toList();
                keys.forEach(key -> map.put(key, map.size()));
                Iterator<Integer> values = map.values().iterator();
                values.next();
                return () -> rest(values) + " " + keys.stream().map(map::get).toList();
              }));
      cases.add(
          new HeapCase(
              "a " + name + " whose keys get other hashes",
              () -> {
                Map<Object, Integer> map = empty.get();
                List<Object> keys = new ArrayList<>(MOVED);
                for (int i = 0; i < 100; i++) {
                  keys.add(
                      i < 70
                          ? new Key(MOVED.get(i % MOVED.size()), i)
                          : new Colliding(DayOfWeek.MONDAY, i));
                }
                keys.forEach(key -> map.put(key, map.size()));
                return () -> keys.stream().map(map::remove).toList() + " " + map;
              }));
    }
    cases.addAll(
        List.of(
            new HeapCase(
                "immutable tables whose keys get other hashes",
                () -> {
                  Set<Object> set = Set.copyOf(MOVED);
                  Map<Object, Integer> map =
                      Map.of(MOVED.get(0), 0, MOVED.get(1), 1, MOVED.get(3), 3, MOVED.get(4), 4);
                  return () -> {
                    check(set.containsAll(MOVED));
                    return MOVED.stream().map(map::get).toList();
                  };
                }),
            new HeapCase(
                "a key that was changed in its table",
                () -> {
                  List<Integer> changed = new ArrayList<>();
                  Set<Object> set = new HashSet<>(List.of(changed, List.of(2), List.of(3)));
                  changed.add(9);
                  Object moved = DayOfWeek.MONDAY;
                  return () -> set + " " + set.contains(changed) + moved;
                }),
            new HeapCase(
                "salted order",
                () -> {
                  Set<String> set = Set.of("a", "b", "c", "d", "e", "f", "g", "h", "i", "j", "k");
                  Map<Integer, Integer> map = Map.of(1, 1, 2, 2, 3, 3, 4, 4, 5, 5);
                  List<Iterator<?>> live =
                      List.of(set.iterator(), map.keySet().iterator(), Set.of(1, 2).iterator());
                  live.forEach(Iterator::next);
                  return () ->
                      live.stream().map(CollectionCases::rest).toList()
                          + " "
                          + set
                          + map
                          + Set.of(7, 8, 9, 10);
                }),
            new HeapCase(
                "sentinels",
                () -> {
                  List<Integer> one = List.of(1);
                  Set<Integer> single = Set.of(1);
                  List<Integer> grows = new ArrayList<>();
                  Map<Object, Object> nulls = new IdentityHashMap<>();
                  nulls.put(null, "identity");
                  EnumMap<DayOfWeek, String> days = new EnumMap<>(DayOfWeek.class);
                  days.put(DayOfWeek.TUESDAY, null);
                  EnumSet<DayOfWeek> weekend = EnumSet.of(DayOfWeek.SATURDAY);
                  CompletableFuture<Object> nothing = CompletableFuture.completedFuture(null);
                  Object[] constants = {
                    Collections.emptyList(),
                    Optional.empty(),
                    String.CASE_INSENSITIVE_ORDER,
                    List.of(),
                    Comparator.reverseOrder()
                  };
                  return () -> {
                    check(
                        constants[0] == Collections.emptyList()
                            && constants[1] == Optional.empty()
                            && constants[2] == String.CASE_INSENSITIVE_ORDER);
                    check(
                        constants[3] == List.of()
                            && constants[4] == Comparator.reverseOrder()
                            && nothing.get() == null);
                    weekend.add(DayOfWeek.SUNDAY);
                    return List.of(
                        one.size(),
                        single.size(),
                        grows.add(1),
                        nulls.get(null),
                        days,
                        days.get(DayOfWeek.TUESDAY) == null,
                        weekend);
                  };
                }),
            new HeapCase(
                "an access-ordered subclass",
                () -> {
                  Lru lru = new Lru();
                  IntStream.range(0, 5).forEach(i -> lru.put(i, "v" + i));
                  return () -> lru.get(2) + lru.put(9, "v9") + lru + lru.evictions;
                }),
            new HeapCase(
                "views",
                () -> {
                  Integer[] array = {1, 2, 3};
                  List<Integer> list = Arrays.asList(array);
                  List<Integer> middle = list.subList(1, 3).reversed();
                  TreeMap<Integer, String> tree = new TreeMap<>(Map.of(1, "a", 5, "b"));
                  SortedMap<Integer, String> head =
                      Collections.unmodifiableSortedMap(tree.headMap(4));
                  HashMap<String, Integer> map = new HashMap<>(Map.of("k", 1));
                  Map.Entry<String, Integer> entry = map.entrySet().iterator().next();
                  ListIterator<Integer> stale = new ArrayList<>(list).listIterator(1);
                  Properties properties = new Properties();
                  properties.setProperty("a", "b");
                  BitSet bits = BitSet.valueOf(new long[] {5, 9});
                  return () -> {
                    middle.set(0, 30);
                    tree.put(2, "c");
                    entry.setValue(2);
                    return List.of(array[2], head, map, stale.previous(), properties, bits);
                  };
                }),
            new HeapCase(
                "a stream half consumed",
                () -> {
                  Iterator<String> stream =
                      IntStream.range(0, 9)
                          .filter(i -> i % 2 == 0)
                          .mapToObj(Integer::toString)
                          .iterator();
                  stream.next();
                  return () -> rest(stream);
                })));
    return cases;
  }

  private static List<Object> rest(Iterator<?> iterator) {
    List<Object> rest = new ArrayList<>();
    iterator.forEachRemaining(rest::add);
    return rest;
  }
}
