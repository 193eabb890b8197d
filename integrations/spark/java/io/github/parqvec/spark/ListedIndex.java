package io.github.parqvec.spark;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.execution.datasources.FileStatusCache;
import org.apache.spark.sql.execution.datasources.InMemoryFileIndex;
import org.apache.spark.sql.execution.datasources.PartitionDirectory;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import scala.Option;

/**
 * Spark's own file index, over the files that a worker has listed. It decides which of them are read, finds their
 * partition columns and values, and prunes partitions. It never touches storage.
 */
final class ListedIndex {
  private final InMemoryFileIndex index;

  /** The schema, if not null, fixes the types of the partition columns that it has. */
  ListedIndex(JsonNode listing, JsonNode options, StructType schema) {
    List<Path> roots = new ArrayList<>();
    listing.get("roots").forEach(root -> roots.add(hadoopPath(root.asText())));
    List<FileStatus> files = new ArrayList<>();
    listing.get("files").forEach(file -> files.add(new ListedFile(file, visiblePath(file.get("path").asText()))));
    listing.get("summaries").forEach(file -> files.add(new ListedFile(file, hadoopPath(file.get("path").asText()))));

    Map<String, String> parameters = new HashMap<>();
    options.properties().forEach(option -> parameters.put(option.getKey(), option.getValue().asText()));
    parameters.computeIfPresent("basepath", (key, given) -> hadoopPath(listing.path("basePath").asText()).toString());

    Configuration noStorage = NoStorage.configuration(roots);
    index = new InMemoryFileIndex(SparkSession.active(), Scala.seq(roots), Scala.map(parameters), Option.apply(schema),
        new Listed(files), Option.empty(), Option.empty()) {
      @Override
      public Configuration hadoopConf() {
        return noStorage;
      }
    };
  }

  /** Converts a worker's path, which is absolute or a URL, and has no escapes. */
  static Path hadoopPath(String path) {
    return path.startsWith("/") ? new Path("file", "", path) : new Path(path + "/"); // the root of a bucket needs the slash
  }

  /** Spark drops a file with a hidden name, but a worker lists one only if the option readHiddenRoots asks for it. */
  private static Path visiblePath(String path) {
    return new Path(hadoopPath(path).toUri()) {
      @Override
      public String getName() {
        String name = super.getName();
        return name.startsWith(".") || name.startsWith("_") && !name.contains("=") ? "visible" + name : name;
      }
    };
  }

  /** A column whose values are all null is a string, since a worker has no void. */
  StructType partitionSchema() {
    StructType schema = new StructType();
    for (StructField field : index.partitionSchema().fields()) {
      schema = schema.add(field.name(), field.dataType().equals(DataTypes.NullType) ? DataTypes.StringType : field.dataType());
    }
    return schema;
  }

  /** Adds the index to a request: the partition columns, and the files that a schema may be inferred from. */
  void addTo(ObjectNode request, boolean infersSchema) {
    ObjectNode json = request.putObject("index").set("partitionSchema", Json.of(partitionSchema()));
    if (infersSchema) {
      ArrayNode files = json.putArray("schemaFiles");
      Scala.list(index.allFiles()).forEach(file -> files.add(((ListedFile) file).json));
    }
  }

  /** Adds the partitions that pass the filters to a request that has the index. */
  void addPartitionsTo(ObjectNode request, List<Expression> filters) {
    StructField[] columns = index.partitionSchema().fields();
    ArrayNode partitions = request.withObjectProperty("index").putArray("partitions");
    for (PartitionDirectory directory : Scala.list(index.listFiles(Scala.seq(filters), Scala.seq(List.of())))) {
      ObjectNode partition = partitions.addObject();
      ArrayNode values = partition.putArray("values");
      for (int i = 0; i < columns.length; i++) {
        values.add(textOf(directory.values().get(i, columns[i].dataType()), columns[i].dataType()));
      }
      ArrayNode files = partition.putArray("files");
      Scala.list(directory.files()).forEach(file -> files.add(((ListedFile) file.fileStatus()).json));
    }
  }

  private static String textOf(Object value, DataType type) {
    return value == null ? null : new Cast(new Literal(value, type), DataTypes.StringType, Option.apply("UTC")).eval(null).toString();
  }

  /** Keeps the worker's record of a file, which has the version that every task must read. */
  @SuppressWarnings("serial")
  private static final class ListedFile extends FileStatus {
    final JsonNode json;

    ListedFile(JsonNode json, Path path) {
      super(json.get("size").asLong(), false, 1, 0, json.get("modTimeMillis").asLong(), path);
      this.json = json;
    }
  }

  /** A cache that always hits. The index merges the files of its roots, so the first root gets them all. */
  private static final class Listed extends FileStatusCache {
    private final List<FileStatus> files;

    Listed(List<FileStatus> files) {
      this.files = files;
    }

    @Override
    public Option<FileStatus[]> getLeafFiles(Path root) {
      FileStatus[] rest = files.toArray(FileStatus[]::new);
      files.clear();
      return Option.apply(rest);
    }

    @Override
    public void putLeafFiles(Path root, FileStatus[] leaves) {}

    @Override
    public void invalidateAll() {}
  }

  /** Answers the index's two questions about paths, so that it needs no Hadoop client for their scheme. */
  private static final class NoStorage extends RawLocalFileSystem {
    static Configuration configuration(List<Path> roots) {
      Configuration configuration = new Configuration(false);
      configuration.setClassLoader(NoStorage.class.getClassLoader());
      roots.stream().map(root -> root.toUri().getScheme()).distinct().forEach(scheme -> {
        configuration.setClass("fs." + scheme + ".impl", NoStorage.class, FileSystem.class);
        configuration.setBoolean("fs." + scheme + ".impl.disable.cache", true); // Hadoop's cache serves the whole JVM
      });
      return configuration;
    }

    @Override
    public Path makeQualified(Path path) {
      return path;
    }

    /** Is asked only of the base path, which the worker has found to be a directory. */
    @Override
    public FileStatus getFileStatus(Path path) {
      return new FileStatus(0, true, 1, 0, 0, path);
    }
  }
}
