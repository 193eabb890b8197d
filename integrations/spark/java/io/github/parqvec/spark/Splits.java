package io.github.parqvec.spark;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.fs.FileStatus;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.PartitionedFileUtil;
import org.apache.spark.sql.execution.datasources.FilePartition;
import org.apache.spark.sql.execution.datasources.FileStatusWithMetadata;
import org.apache.spark.sql.execution.datasources.PartitionDirectory;
import org.apache.spark.sql.execution.datasources.PartitionedFile;

/** Has Spark cut the files of a plan, and pack the pieces into tasks. */
final class Splits {
  private static final String LINE = "line";

  private final List<FileStatusWithMetadata> files = new ArrayList<>();

  /** Adds a file, by its line in the worker's plan. */
  void add(String line) {
    JsonNode file = Json.parse(line);
    FileStatus status = new FileStatus(file.required("fileSize").asLong(), false, 1, 0, 0, ListedIndex.hadoopPath(file.required("path").asText()));
    files.add(new FileStatusWithMetadata(status, Scala.map(Map.<String, Object>of(LINE, line))));
  }

  long sizeInBytes() {
    return files.stream().mapToLong(FileStatusWithMetadata::getLen).sum();
  }

  List<ParqvecScan.Split> pack() {
    SparkSession spark = SparkSession.active();
    long maxBytes = FilePartition.maxSplitBytes(spark, Scala.seq(List.of(new PartitionDirectory(InternalRow.empty(), Scala.seq(files)))));
    List<PartitionedFile> pieces = new ArrayList<>();
    for (FileStatusWithMetadata file : files) {
      boolean isCut = file.getLen() > 0; // an empty file that a log names must get a piece, so that its scan fails
      pieces.addAll(Scala.list(PartitionedFileUtil.splitFiles(file, file.getPath(), isCut, maxBytes, InternalRow.empty())));
    }
    pieces.sort(Comparator.comparingLong(PartitionedFile::length).reversed());
    return Scala.list(FilePartition.getFilePartitions(spark, Scala.seq(pieces), maxBytes)).stream()
        .map(task -> new ParqvecScan.Split(Arrays.stream(task.files()).map(Splits::pieceOf).toList()))
        .toList();
  }

  private static ParqvecScan.Piece pieceOf(PartitionedFile piece) {
    return new ParqvecScan.Piece((String) piece.otherConstantMetadataColumnValues().apply(LINE), piece.start(), piece.start() + piece.length());
  }
}
