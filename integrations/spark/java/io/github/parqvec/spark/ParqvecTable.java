package io.github.parqvec.spark;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import java.util.Set;
import org.apache.spark.sql.connector.catalog.CatalogV2Util;
import org.apache.spark.sql.connector.catalog.Column;
import org.apache.spark.sql.connector.catalog.MetadataColumn;
import org.apache.spark.sql.connector.catalog.SupportsMetadataColumns;
import org.apache.spark.sql.connector.catalog.SupportsRead;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/**
 * A dataset as its worker has described it. It is immutable, so one query's pushdown cannot affect the next.
 * partitionSchema is null for a Delta or Iceberg table, which the worker plans by its log.
 */
record ParqvecTable(Binary binary, ObjectNode location, StructType tableSchema, StructType partitionSchema, boolean pushdown)
    implements SupportsRead, SupportsMetadataColumns {
  private static final StructType METADATA = StructType.fromDDL("file_path string not null, file_name string not null, "
      + "file_size long not null, file_block_start long not null, file_block_length long not null, "
      + "file_modification_time timestamp_ltz not null, row_index long not null");

  static ParqvecTable load(CaseInsensitiveStringMap options, StructType userSchema) {
    Binary binary = Binary.ship(options.get("binary"));
    ObjectNode location = locationOf(options);
    ObjectNode request = request("describe", location);
    if (userSchema != null) {
      request.set("schema", Json.of(userSchema));
    }
    JsonNode answer = WorkerProcess.ask(binary, request, WorkerProcess::readJson);
    StructType partitionSchema = null;
    if (answer.has("listing")) {
      // Later listings must read timestamps in paths as this one does.
      location.withObjectProperty("options").putIfAbsent("timezone", TextNode.valueOf(SQLConf.get().sessionLocalTimeZone()));
      ListedIndex index = new ListedIndex(answer.get("listing"), location.get("options"), userSchema);
      partitionSchema = index.partitionSchema();
      index.addTo(request, userSchema == null);
      answer = WorkerProcess.ask(binary, request, WorkerProcess::readJson);
    }
    return new ParqvecTable(binary, location, Json.schema(answer.get("schema")), partitionSchema, answer.path("pushdown").asBoolean());
  }

  /** Lists the files again, with the partition types of the load. Returns null for a table with a log. */
  ListedIndex relist() {
    if (partitionSchema == null) {
      return null;
    }
    JsonNode answer = WorkerProcess.ask(binary, request("describe", location), WorkerProcess::readJson);
    return answer.has("listing") ? new ListedIndex(answer.get("listing"), location.get("options"), partitionSchema) : null;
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
    return Settings.addTo(location.deepCopy().put("do", verb));
  }

  private record FileMetadata(String name, DataType dataType) implements MetadataColumn {
    @Override
    public boolean isNullable() {
      return false;
    }
  }

  /** The rows of a Transform come from no one file, so they have no metadata. */
  @Override
  public MetadataColumn[] metadataColumns() {
    String name = "_metadata";
    while (tableSchema.getFieldIndex(name).isDefined()) {
      name = "_" + name;
    }
    return pushdown ? new MetadataColumn[] {new FileMetadata(name, METADATA)} : new MetadataColumn[0];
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
