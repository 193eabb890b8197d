import java.time.ZoneId;
import java.util.List;
import java.util.Random;
import java.util.TimeZone;
import java.util.TreeSet;
import org.apache.spark.sql.catalyst.util.RebaseDateTime;

/**
 * Observes how Spark rebases timestamps in each zone. With Spark's jars on the class path:
 *
 * <pre>
 * java SparkZones.java table &gt; zones.txt
 * java SparkZones.java samples    # for TestAgainstSpark: a zone, a stored second and the rebased one
 * </pre>
 */
public class SparkZones {
  static final long DAY = 86400, YEAR_1 = -62135769600L, GREGORIAN = -12219292800L, YEAR_1900 = -2208988800L;

  static long shift(String zone, long second) {
    return Math.floorDiv(RebaseDateTime.rebaseJulianToGregorianMicros(zone, second * 1000000), 1000000) - second;
  }

  /** Returns the first second after low that has another shift, given that high has. */
  static long change(String zone, long low, long high) {
    for (long before = shift(zone, low); high - low > 1; ) {
      long middle = (low + high) / 2;
      if (shift(zone, middle) == before) {
        low = middle;
      } else {
        high = middle;
      }
    }
    return high;
  }

  static void printRow(String zone) {
    long standard = GREGORIAN - change(zone, GREGORIAN - DAY, GREGORIAN + DAY);
    long earlyStandard = TimeZone.getTimeZone(zone).getRawOffset() / 1000;
    long earlyShift = shift(zone, YEAR_1 - 9 * DAY) - 2 * DAY;
    StringBuilder row = new StringBuilder(zone + " " + earlyStandard + " " + earlyShift + " " + standard);
    long at = GREGORIAN + DAY;
    row.append(" " + shift(zone, at));
    while (at < YEAR_1900 - 1) {
      long next = Math.min(at + 30 * DAY, YEAR_1900 - 1);
      if (shift(zone, next) != shift(zone, at)) {
        next = change(zone, at, next);
        row.append(" " + next + " " + shift(zone, next));
      }
      at = next;
    }
    System.out.println(row);
  }

  static void printSamples(String zone) {
    Random random = new Random(zone.hashCode());
    StringBuilder lines = new StringBuilder();
    for (int i = 0; i < 100; i++) {
      for (long second : List.of(
          random.nextLong(2 * YEAR_1, YEAR_1900), random.nextLong(2 * YEAR_1900, YEAR_1900),
          YEAR_1 + random.nextLong(-DAY, DAY), GREGORIAN + random.nextLong(-DAY, DAY), YEAR_1900 + random.nextLong(-DAY, DAY))) {
        lines.append(zone + " " + second + " " + (second + shift(zone, second)) + "\n");
      }
    }
    System.out.print(lines);
  }

  public static void main(String[] args) {
    TreeSet<String> zones = new TreeSet<>(ZoneId.getAvailableZoneIds());
    zones.addAll(ZoneId.SHORT_IDS.keySet());
    if (args[0].equals("table")) {
      zones.forEach(SparkZones::printRow);
      return;
    }
    zones.addAll(List.of("Z", "+08:00", "-03:30", "+8", "+0530", "+08:30:15", "UTC+8", "UT-1"));
    zones.addAll(List.of("GMT+8", "GMT+08:00", "GMT-3:30", "GMT+0530", "GMT-0:30"));
    zones.forEach(SparkZones::printSamples);
  }
}
