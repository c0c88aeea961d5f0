package io.dogear.heaptests;

import static io.dogear.heaptests.HeapCase.check;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.*;
import java.math.*;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.text.*;
import java.time.*;
import java.time.format.*;
import java.time.temporal.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.*;
import java.util.concurrent.locks.*;
import java.util.random.*;
import java.util.regex.*;
import java.util.zip.CRC32;

/** The rest of the JDK's library. */
@SuppressWarnings({"ReferenceEquality", "JavaUtilDate", "LockNotBeforeTry", "JdkObsolete"})
final class LibraryCases {
  private LibraryCases() {}

  static List<HeapCase> all() {
    return List.of(
        new HeapCase(
            "generators",
            () -> {
              List<RandomGenerator> all =
                  new ArrayList<>(List.of(new Random(1), new SplittableRandom(2)));
              for (String name :
                  List.of("L64X128MixRandom", "Xoshiro256PlusPlus", "L128X1024MixRandom")) {
                all.add(RandomGeneratorFactory.of(name).create(3));
              }
              all.forEach(RandomGenerator::nextGaussian);
              PrimitiveIterator.OfDouble doubles = new Random(4).doubles().iterator();
              doubles.nextDouble();
              return () ->
                  all.stream().map(g -> g.nextGaussian() + " " + g.nextLong()).toList()
                      + " "
                      + doubles.nextDouble();
            }),
        new HeapCase(
            "a secure generator",
            () -> {
              Random random = new java.security.SecureRandom();
              random.nextLong();
              return () -> random.longs(3).distinct().count();
            }),
        new HeapCase(
            "formats",
            () -> {
              DecimalFormat decimal =
                  new DecimalFormat("#,##0.00", DecimalFormatSymbols.getInstance(Locale.GERMANY));
              NumberFormat money = NumberFormat.getCurrencyInstance(Locale.UK);
              SimpleDateFormat date =
                  new SimpleDateFormat("EEE d MMM yyyy HH:mm zzz", Locale.FRANCE);
              date.setTimeZone(TimeZone.getTimeZone("Europe/Paris"));
              MessageFormat message =
                  new MessageFormat("{0,number} {1,choice,0#none|1#some}", Locale.US);
              Formatter formatter =
                  new Formatter(new StringBuilder(), Locale.ROOT).format("%5.2f", 1.5);
              Collator collator = Collator.getInstance(Locale.US);
              Object[] used = {
                decimal.format(1.5),
                money.format(2),
                date.format(new Date(0)),
                collator.compare("\u00e9", "f")
              };
              return () -> {
                check(
                    money.getCurrency() == Currency.getInstance("GBP")
                        && formatter.locale() == Locale.ROOT);
                return List.of(
                    decimal.format(12345.678),
                    money.format(3),
                    date.format(new Date(1L << 40)),
                    date.parse((String) used[2]).getTime(),
                    message.format(new Object[] {1234, 1}),
                    formatter.format("%,d", 99999),
                    collator.compare("a", "B"));
              };
            }),
        new HeapCase(
            "regular expressions",
            () -> {
              Pattern pattern =
                  Pattern.compile("(?i)(?<word>[a-z\\p{IsGreek}&&[^q]]+)\\s*(\\d+)?\\b.?");
              Matcher matcher = pattern.matcher("abc 12, DEF, ghi 7");
              check(matcher.find());
              Scanner scanner = new Scanner("1 2.5 three").useLocale(Locale.US);
              scanner.nextInt();
              return () ->
                  List.of(
                      matcher.group(2),
                      matcher.find(),
                      matcher.group("word"),
                      pattern.matcher("x1").matches(),
                      scanner.nextDouble(),
                      scanner.next());
            }),
        new HeapCase(
            "big numbers",
            () -> {
              BigInteger big = BigInteger.TWO.pow(5000).negate();
              BigDecimal third =
                  BigDecimal.ONE.divide(BigDecimal.valueOf(3), MathContext.DECIMAL128);
              Object[] constants = {BigDecimal.ZERO, MathContext.DECIMAL64};
              return () ->
                  List.of(
                      big.hashCode(),
                      third.sqrt((MathContext) constants[1]),
                      constants[0] == BigDecimal.ZERO);
            }),
        new HeapCase(
            "time",
            () -> {
              ZonedDateTime time =
                  ZonedDateTime.of(2020, 3, 28, 2, 30, 0, 0, ZoneId.of("Europe/Berlin"));
              DateTimeFormatter format =
                  DateTimeFormatter.ofPattern("EEEE d MMMM uuuu HH:mm VV w", Locale.US);
              DateTimeFormatter iso = DateTimeFormatter.ISO_DATE_TIME.withZone(ZoneOffset.UTC);
              String text = format.format(time);
              Calendar calendar =
                  new GregorianCalendar(TimeZone.getTimeZone("Asia/Tokyo"), Locale.US);
              calendar.setTimeInMillis(1L << 39);
              Date date = calendar.getTime();
              Object[] rest = {
                Duration.ofMillis(1500),
                Period.ofDays(3),
                Instant.EPOCH,
                ChronoUnit.DAYS,
                date.toString()
              };
              Clock clock = Clock.systemUTC();
              return () -> {
                calendar.add(Calendar.MONTH, 7);
                return List.of(
                    time.plusDays(1),
                    ZonedDateTime.parse(text, format),
                    iso.format(time),
                    calendar.getTimeInMillis(),
                    calendar.getDisplayName(Calendar.MONTH, Calendar.LONG, Locale.US),
                    date,
                    Arrays.toString(rest),
                    clock);
              };
            }),
        new HeapCase(
            "atomics",
            () -> {
              AtomicLong counter = new AtomicLong(5);
              AtomicReferenceArray<String> array = new AtomicReferenceArray<>(new String[] {"a"});
              LongAdder adder = new LongAdder();
              java.util.stream.LongStream.range(0, 10_000).parallel().forEach(adder::add);
              DoubleAccumulator max = new DoubleAccumulator(Math::max, 3);
              return () -> {
                max.accumulate(2);
                return List.of(
                    counter.incrementAndGet(),
                    array.compareAndSet(0, "a", "b"),
                    adder.sum(),
                    max.get());
              };
            }),
        new HeapCase(
            "locks that this thread holds",
            () -> {
              ReentrantLock lock = new ReentrantLock();
              Condition condition = lock.newCondition();
              lock.lock();
              lock.lock();
              ReentrantReadWriteLock shared = new ReentrantReadWriteLock();
              shared.readLock().lock();
              ReentrantReadWriteLock second = new ReentrantReadWriteLock();
              Semaphore held = new Semaphore(0);
              Semaphore done = new Semaphore(0);
              Thread other =
                  Thread.ofPlatform()
                      .start(
                          () -> {
                            second.readLock().lock();
                            held.release();
                            done.acquireUninterruptibly();
                            second.readLock().unlock();
                          });
              held.acquire();
              second.readLock().lock();
              done.release();
              other.join();
              StampedLock stamped = new StampedLock();
              long stamp = stamped.writeLock();
              CountDownLatch latch = new CountDownLatch(2);
              return () -> {
                condition.signal();
                lock.unlock();
                shared.readLock().unlock();
                second.readLock().unlock();
                stamped.unlockWrite(stamp);
                return List.of(
                    lock.getHoldCount(),
                    shared.writeLock().tryLock(),
                    second.writeLock().tryLock(),
                    done.availablePermits(),
                    latch.getCount());
              };
            }),
        new HeapCase(
            "streams in memory",
            () -> {
              ByteArrayOutputStream bytes = new ByteArrayOutputStream();
              PrintWriter writer =
                  new PrintWriter(new BufferedWriter(new OutputStreamWriter(bytes, UTF_8)));
              writer.printf(Locale.ROOT, "%d \u00e9", 1);
              PrintStream stream = new PrintStream(bytes, false, "ISO-8859-2");
              stream.print("first");
              BufferedReader reader =
                  new BufferedReader(
                      new InputStreamReader(
                          new ByteArrayInputStream("a\nb\n".getBytes(UTF_8)), UTF_8));
              check(reader.readLine().equals("a"));
              ByteArrayOutputStream serial = new ByteArrayOutputStream();
              ObjectOutputStream objects = new ObjectOutputStream(serial);
              objects.writeDouble(1.5);
              MessageDigest digest = MessageDigest.getInstance("SHA-256");
              digest.update((byte) 1);
              CRC32 crc = new CRC32();
              crc.update(1);
              return () -> {
                writer.close();
                stream.print("last");
                objects.writeObject(new ArrayList<>());
                objects.flush();
                return List.of(
                    bytes.toString(UTF_8),
                    reader.readLine(),
                    HexFormat.of().formatHex(digest.digest(serial.toByteArray())),
                    crc.getValue());
              };
            }),
        new HeapCase(
            "the JVM's own tables",
            () -> {
              Properties properties = System.getProperties();
              Map<String, String> environment = System.getenv();
              return () -> {
                check(properties == System.getProperties());
                return environment.get("PATH");
              };
            }),
        new HeapCase(
            "values",
            () -> {
              Object[] values = {
                Path.of("/a/b"),
                new File("c"),
                java.net.URI.create("x:/y"),
                new UUID(1, 2),
                Locale.forLanguageTag("de-CH-u-nu-arab"),
                new StringBuffer("b"),
                new StringJoiner(",").add("j"),
                OptionalDouble.of(1),
                java.util.stream.IntStream.of(1).summaryStatistics(),
                java.net.InetAddress.getLoopbackAddress()
              };
              Object charset = UTF_8;
              return () -> {
                check(
                    charset == UTF_8
                        && ((Path) values[0]).resolve("c").equals(Path.of("/a/b/c"))
                        && values[4].equals(Locale.forLanguageTag("de-CH-u-nu-arab")));
                return Arrays.toString(values);
              };
            }));
  }
}
