package io.github.parqvec.spark;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.ReadableByteChannel;
import java.util.Iterator;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.ValueVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowStreamReader;
import org.apache.hadoop.fs.Path;
import org.apache.spark.rdd.InputFileBlockHolder;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.util.ArrowUtils;
import org.apache.spark.sql.vectorized.ArrowColumnVector;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/** Reads a worker's Arrow stream. */
final class SplitReader implements PartitionReader<ColumnarBatch> {
  private static final int CONTINUATION = -1;
  private static final int MAX_HEADER_BYTES = 256 << 20;

  private final WorkerProcess worker;
  private final Iterator<JsonNode> pieces;
  private final BufferAllocator allocator = ArrowUtils.rootAllocator().newChildAllocator("parqvec", 0, Long.MAX_VALUE);
  private final ArrowStreamReader records = new ArrowStreamReader(new Pipe(), allocator);
  private VectorSchemaRoot root;
  private boolean ended;

  /** The pieces are those whose rows the stream keeps apart: none, if the worker has a Transform. */
  SplitReader(WorkerProcess worker, JsonNode pieces) {
    this.pieces = pieces.elements();
    this.worker = worker;
  }

  @Override
  public boolean next() {
    ended = ended || !worker.attempt(w -> load());
    return !ended;
  }

  private boolean load() throws IOException {
    if (root == null) {
      worker.readGreeting();
      checkMessage();
      root = records.getVectorSchemaRoot();
      startPiece();
    }
    while (loadBatch()) {
      if (root.getRowCount() > 0) {
        return true;
      }
      startPiece();
    }
    worker.finish();
    return false;
  }

  private boolean loadBatch() throws IOException {
    checkMessage();
    return records.loadNextBatch();
  }

  /** Sets what input_file_name() and its two siblings return. */
  private void startPiece() {
    if (pieces.hasNext()) {
      JsonNode piece = pieces.next();
      Path file = ListedIndex.hadoopPath(piece.get("path").asText());
      long start = piece.get("start").asLong();
      InputFileBlockHolder.set(file.toUri().toString(), start, piece.get("end").asLong() - start);
    }
  }

  /** Checks the next message's prefix. Arrow would treat a closed pipe as the end of the stream, and trust any length. */
  private void checkMessage() throws IOException {
    worker.output.mark(8);
    ByteBuffer prefix = ByteBuffer.wrap(worker.output.readNBytes(8)).order(ByteOrder.LITTLE_ENDIAN);
    worker.output.reset();
    if (prefix.remaining() < 8) {
      throw new EOFException("its answer ends early");
    }
    if (prefix.getInt() != CONTINUATION || Integer.compareUnsigned(prefix.getInt(), MAX_HEADER_BYTES) > 0) {
      throw new IOException("it wrote garbage in place of an Arrow message");
    }
  }

  @Override
  public ColumnarBatch get() {
    ColumnVector[] columns = root.getFieldVectors().stream().map(BorrowedVector::new).toArray(ColumnVector[]::new);
    return new ColumnarBatch(columns, root.getRowCount());
  }

  @Override
  public void close() throws IOException {
    InputFileBlockHolder.unset();
    worker.close();
    records.close();
    // Arrow leaks its buffer after a truncated message. Closing the allocator would then throw, and hide the real error.
    if (allocator.getAllocatedMemory() == 0) {
      allocator.close();
    }
  }

  /** Spark closes a batch when it has read it. A closed struct vector has lost its children, and could not load the next batch. */
  private static final class BorrowedVector extends ArrowColumnVector {
    BorrowedVector(ValueVector vector) {
      super(vector);
    }

    @Override
    public void close() {}
  }

  /** Java's own channel would move 8 KiB at a time. */
  private final class Pipe implements ReadableByteChannel {
    private final byte[] buffer = new byte[64 << 10];

    @Override
    public int read(ByteBuffer dst) throws IOException {
      int n = worker.output.read(buffer, 0, Math.min(buffer.length, dst.remaining()));
      dst.put(buffer, 0, Math.max(n, 0));
      return n;
    }

    @Override
    public boolean isOpen() {
      return true;
    }

    @Override
    public void close() {}
  }
}
