package io.github.parqvec.spark;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Set;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.util.DateTimeUtils;
import org.apache.spark.sql.connector.catalog.CatalogV2Util;
import org.apache.spark.sql.connector.catalog.Column;
import org.apache.spark.sql.connector.catalog.SupportsRead;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import scala.jdk.javaapi.CollectionConverters;

/** A dataset as its worker has described it. It is immutable, so one query's pushdown cannot affect the next. */
record ParqvecTable(Binary binary, ObjectNode location, StructType tableSchema, boolean pushdown)
    implements SupportsRead {

  static ParqvecTable load(CaseInsensitiveStringMap options, StructType userSchema) {
    Binary binary = Binary.ship(options.get("binary"));
    ObjectNode location = locationOf(options);
    ObjectNode request = request("describe", location);
    if (userSchema != null) {
      request.set("schema", Json.of(userSchema));
    }
    JsonNode answer = WorkerProcess.ask(binary, request, WorkerProcess::readJson);
    return new ParqvecTable(binary, location, Json.schema(answer.get("schema")), answer.path("pushdown").asBoolean());
  }

  private static ObjectNode locationOf(CaseInsensitiveStringMap options) {
    ObjectNode location = Json.object();
    ArrayNode paths = location.putArray("paths");
    ObjectNode others = location.putObject("options");
    options.forEach((key, value) -> {
      switch (key) {
        case "binary" -> {}
        case "path" -> paths.add(value);
        case "paths" -> Json.parse(value).forEach(paths::add);
        default -> others.put(key, value);
      }
    });
    return location;
  }

  /** Returns a request about the dataset, with the settings that hold now. */
  static ObjectNode request(String verb, ObjectNode location) {
    SparkSession spark = SparkSession.active();
    ObjectNode request = location.deepCopy().put("do", verb);
    ObjectNode settings = request.putObject("settings");
    settings.put("spark.sql.files.minPartitionNum", String.valueOf(spark.sparkContext().defaultParallelism()));
    CollectionConverters.asJava(spark.conf().getAll()).forEach((key, value) -> {
      if (key.startsWith("spark.sql.files.") || key.startsWith("spark.sql.parquet.")) {
        settings.put(key, value);
      }
    });
    ZoneId zone = DateTimeUtils.getZoneId(spark.conf().get("spark.sql.session.timeZone"));
    return request.put("isUTC", zone.normalized().equals(ZoneOffset.UTC));
  }

  @Override
  public String name() {
    return "parqvec " + location.get("paths");
  }

  @Override
  public Column[] columns() {
    return CatalogV2Util.structTypeToV2Columns(tableSchema);
  }

  @Override
  public Set<TableCapability> capabilities() {
    return Set.of(TableCapability.BATCH_READ);
  }

  @Override
  public ScanBuilder newScanBuilder(CaseInsensitiveStringMap options) {
    return new Planner(this);
  }
}
