package io.github.parqvec.spark;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.ZoneOffset;
import java.util.List;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.util.DateTimeUtils;
import org.apache.spark.sql.internal.SQLConf;
import scala.jdk.javaapi.CollectionConverters;

/** The settings that Spark's Parquet reader reads. Each one that can change a result is passed to the worker, or refused. */
final class Settings {
  private static final String INT96_CONVERSION = "spark.sql.parquet.int96TimestampConversion";

  /** A worker implements only the defaults of these. */
  private static final List<String> DEFAULT_ONLY = List.of(
      "spark.sql.caseSensitive",
      "spark.sql.legacy.parquet.returnNullStructIfAllFieldsMissing",
      "spark.sql.parquet.fieldId.read.enabled",
      "spark.sql.parquet.ignoreVariantAnnotation",
      "spark.sql.parquet.int96AsTimestamp",
      "spark.sql.parquet.reader.respectUnknownTypeAnnotation.enabled",
      "spark.sql.parquet.respectSummaryFiles",
      "spark.sql.variant.allowReadingShredded");

  private Settings() {}

  /** Adds the settings that hold now to a request. */
  static ObjectNode addTo(ObjectNode request) {
    SQLConf conf = SparkSession.active().sessionState().conf();
    boolean isUTC = DateTimeUtils.getZoneId(conf.sessionLocalTimeZone()).normalized().equals(ZoneOffset.UTC);
    DEFAULT_ONLY.forEach(key -> requireDefault(conf, key));
    if (!isUTC) { // in UTC the conversion changes nothing
      requireDefault(conf, INT96_CONVERSION);
    }

    ObjectNode settings = request.putObject("settings");
    CollectionConverters.asJava(conf.getAllConfs()).forEach((key, value) -> {
      if (key.startsWith("spark.sql.files.") || key.startsWith("spark.sql.parquet.")) {
        settings.put(key, value);
      }
    });
    request.putObject("inference")
        .put("noNTZColumns", !conf.parquetInferTimestampNTZEnabled())
        .put("nanosAsLong", conf.legacyParquetNanosAsLong());
    return request.put("isUTC", isUTC);
  }

  private static void requireDefault(SQLConf conf, String key) {
    if (!conf.contains(key)) {
      return;
    }
    String value = conf.getConfString(key).strip();
    String fallback = new SQLConf().getConfString(key);
    if (!value.equalsIgnoreCase(fallback)) {
      throw new UnsupportedOperationException(
          "the format parqvec does not support " + key + "=" + value + ": set it to " + fallback + ", or use the format parquet");
    }
  }
}
