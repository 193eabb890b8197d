package io.github.parqvec.spark;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.trees.TreePattern;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.connector.read.SupportsPushDownLimit;
import org.apache.spark.sql.connector.read.SupportsPushDownRequiredColumns;
import org.apache.spark.sql.execution.datasources.DataSourceUtils;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Strategy$;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.internal.connector.SupportsPushDownCatalystFilters;
import org.apache.spark.sql.types.StructType;
import scala.Option;
import scala.collection.immutable.Seq;

/** Collects what one query pushes down, and has the worker plan it. */
final class Planner implements SupportsPushDownCatalystFilters, SupportsPushDownRequiredColumns, SupportsPushDownLimit {
  private final ParqvecTable table;
  private final ObjectNode request;
  private final List<Predicate> pushed = new ArrayList<>();
  private List<Expression> prunable = List.of();

  Planner(ParqvecTable table) {
    this.table = table;
    request = ParqvecTable.request("plan", table.location());
    request.set("schema", Json.of(table.tableSchema()));
  }

  @Override
  public Seq<Expression> pushFilters(Seq<Expression> filters) {
    if (!table.pushdown()) {
      return filters;
    }
    prunable = Scala.list(filters).stream().filter(f -> f.deterministic() && !f.containsPattern(TreePattern.PYTHON_UDF())).toList();
    List<Expression> left = new ArrayList<>();
    ArrayNode conjuncts = request.putObject("filter").put("op", "and").putArray("children");
    for (Expression filter : Scala.list(filters)) {
      Option<Predicate> predicate = DataSourceV2Strategy$.MODULE$.translateFilterV2(filter);
      ObjectNode translated = predicate.isEmpty() ? null : new Filters(table.tableSchema()).translate(predicate.get(), 0);
      if (translated == null) {
        left.add(filter);
      } else {
        pushed.add(predicate.get());
        conjuncts.add(translated);
      }
    }
    if (conjuncts.isEmpty()) {
      request.remove("filter");
    }
    return Scala.seq(left);
  }

  @Override
  public Predicate[] pushedFilters() {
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
    ObjectNode plan = request.deepCopy(); // Spark keeps the builder, which should not keep the files
    ListedIndex index = table.relist();
    if (index != null) {
      index.addTo(plan, !table.pushdown());
      index.addPartitionsTo(plan, Scala.list(DataSourceUtils.getPartitionFiltersAndDataFilters(index.partitionSchema(), Scala.seq(prunable))._1()));
    }
    return WorkerProcess.ask(table.binary(), plan, this::readPlan);
  }

  private Scan readPlan(WorkerProcess worker) throws IOException {
    JsonNode head = worker.readJson();
    Splits splits = new Splits();
    for (int left = head.required("numFiles").asInt(); left > 0; left--) {
      splits.add(worker.readLine());
    }
    StructType schema = Json.schema(head.get("schema"));
    long size = (long) (splits.sizeInBytes() * SQLConf.get().fileCompressionFactor());
    String description = "PushedFilters: " + pushed + (request.has("limit") ? ", PushedLimit: " + request.get("limit") : "");
    return new ParqvecScan(
        schema,
        description + ", ReadSchema: " + schema.catalogString(),
        table.pushdown() ? OptionalLong.of(size) : OptionalLong.empty(), // the size of a Transform's output is unknown
        splits.pack(),
        new ParqvecScan.Readers(table.binary(), schema.json(), head.get("common").toString(), table.pushdown()));
  }
}
