package io.github.parqvec.spark;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.util.RawValue;
import java.io.Serializable;
import java.util.List;
import java.util.OptionalLong;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.read.Batch;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.connector.read.Statistics;
import org.apache.spark.sql.connector.read.SupportsReportStatistics;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/**
 * A planned query. Its components are named so that their accessors implement Spark's interfaces. They all compare by
 * value, since Spark reuses an exchange only if the scans below it are equal.
 */
record ParqvecScan(
    StructType readSchema,
    String description,
    OptionalLong sizeInBytes,
    List<Split> splits,
    PartitionReaderFactory createReaderFactory)
    implements SupportsReportStatistics, Statistics, Batch {

  record Split(List<Piece> pieces) implements InputPartition {}

  /** A range of a file. All its pieces share the file's JSON. */
  record Piece(String file, long start, long end) implements Serializable {
    ObjectNode json() {
      return ((ObjectNode) Json.parse(file)).put("start", start).put("end", end);
    }
  }

  /** What all splits of a query share. */
  record Readers(Binary binary, String schema, String common, boolean namesFiles) implements PartitionReaderFactory {
    @Override
    public boolean supportColumnarReads(InputPartition split) {
      return true;
    }

    @Override
    public PartitionReader<ColumnarBatch> createColumnarReader(InputPartition split) {
      ObjectNode request = Json.object().put("do", "scan").put("threads", TaskContext.get().cpus());
      request.putRawValue("schema", new RawValue(schema));
      request.putRawValue("common", new RawValue(common));
      ArrayNode pieces = request.putArray("pieces");
      ((Split) split).pieces().forEach(piece -> pieces.add(piece.json()));
      return new SplitReader(new WorkerProcess(binary, request), namesFiles ? pieces : Json.object());
    }

    @Override
    public PartitionReader<InternalRow> createReader(InputPartition split) {
      throw new UnsupportedOperationException("parqvec gives only batches");
    }
  }

  @Override
  public InputPartition[] planInputPartitions() {
    return splits.toArray(InputPartition[]::new);
  }

  @Override
  public Batch toBatch() {
    return this;
  }

  @Override
  public ColumnarSupportMode columnarSupportMode() {
    return ColumnarSupportMode.SUPPORTED;
  }

  @Override
  public Statistics estimateStatistics() {
    return this;
  }

  @Override
  public OptionalLong numRows() {
    return OptionalLong.empty();
  }
}
