package io.github.parqvec.spark;

import java.util.Map;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableProvider;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.sources.DataSourceRegister;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/** The format "parqvec". Spark makes one for each load. */
public final class ParqvecSource implements TableProvider, DataSourceRegister {
  private ParqvecTable inferred;

  @Override
  public String shortName() {
    return "parqvec";
  }

  @Override
  public boolean supportsExternalMetadata() {
    return true;
  }

  @Override
  public StructType inferSchema(CaseInsensitiveStringMap options) {
    inferred = ParqvecTable.load(options, null);
    return inferred.tableSchema();
  }

  @Override
  public Table getTable(StructType schema, Transform[] partitioning, Map<String, String> options) {
    return inferred != null ? inferred : ParqvecTable.load(new CaseInsensitiveStringMap(options), schema);
  }
}
