package io.github.parqvec.spark;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.connector.read.SupportsPushDownLimit;
import org.apache.spark.sql.connector.read.SupportsPushDownRequiredColumns;
import org.apache.spark.sql.connector.read.SupportsPushDownV2Filters;
import org.apache.spark.sql.types.StructType;

/** Collects what one query pushes down, and has the worker plan it. */
final class Planner implements SupportsPushDownV2Filters, SupportsPushDownRequiredColumns, SupportsPushDownLimit {
  private final ParqvecTable table;
  private final ObjectNode request;
  private final List<Predicate> pushed = new ArrayList<>();

  Planner(ParqvecTable table) {
    this.table = table;
    request = ParqvecTable.request("plan", table.location());
    request.set("schema", Json.of(table.tableSchema()));
  }

  @Override
  public Predicate[] pushPredicates(Predicate[] predicates) {
    List<Predicate> left = new ArrayList<>();
    ArrayNode conjuncts = request.putObject("filter").put("op", "and").putArray("children");
    for (Predicate predicate : predicates) {
      ObjectNode translated = table.pushdown() ? new Filters(table.tableSchema()).translate(predicate, 0) : null;
      if (translated == null) {
        left.add(predicate);
      } else {
        pushed.add(predicate);
        conjuncts.add(translated);
      }
    }
    if (conjuncts.isEmpty()) {
      request.remove("filter");
    }
    return left.toArray(Predicate[]::new);
  }

  @Override
  public Predicate[] pushedPredicates() {
    return pushed.toArray(Predicate[]::new);
  }

  @Override
  public void pruneColumns(StructType required) {
    request.set("required", Json.of(required));
  }

  /** Each split applies the limit separately, so Spark still applies it to the whole. */
  @Override
  public boolean pushLimit(int limit) {
    if (table.pushdown()) {
      request.put("limit", limit);
    }
    return table.pushdown();
  }

  @Override
  public Scan build() {
    return WorkerProcess.ask(table.binary(), request, this::readPlan);
  }

  private Scan readPlan(WorkerProcess worker) throws IOException {
    JsonNode head = worker.readJson();
    List<ParqvecScan.Split> splits = new ArrayList<>();
    for (int left = head.required("numSplits").asInt(); left > 0; left--) {
      splits.add(new ParqvecScan.Split(worker.readLine()));
    }
    StructType schema = Json.schema(head.get("schema"));
    JsonNode size = head.path("sizeInBytes");
    String description = "PushedFilters: " + pushed + (request.has("limit") ? ", PushedLimit: " + request.get("limit") : "");
    return new ParqvecScan(
        schema,
        description + ", ReadSchema: " + schema.catalogString(),
        size.isNumber() ? OptionalLong.of(size.asLong()) : OptionalLong.empty(),
        splits,
        new ParqvecScan.Readers(table.binary(), schema.json(), head.get("common").toString(), table.pushdown()));
  }
}
