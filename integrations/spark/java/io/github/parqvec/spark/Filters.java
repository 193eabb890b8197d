package io.github.parqvec.spark;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Instant;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Locale;
import java.util.stream.Collectors;
import org.apache.spark.sql.connector.expressions.Expression;
import org.apache.spark.sql.connector.expressions.Literal;
import org.apache.spark.sql.connector.expressions.NamedReference;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;

/** Writes Spark's predicates in the JSON of package filter. Each method gives null where the meaning could differ. */
record Filters(StructType schema) {
  private static final int MAX_DEPTH = 200;
  // Outside the years 1 to 9999, Java and Go spell dates differently.
  private static final long FIRST_DAY = LocalDate.of(1, 1, 2).toEpochDay();
  private static final long LAST_DAY = LocalDate.of(9999, 12, 31).toEpochDay();
  private static final long MICROS_PER_DAY = 86_400_000_000L;

  ObjectNode translate(Expression expression, int depth) {
    if (!(expression instanceof Predicate predicate) || depth > MAX_DEPTH) {
      return null;
    }
    String name = predicate.name();
    Expression[] parts = predicate.children();
    return switch (name) {
      case "AND", "OR", "NOT" -> connect(name.toLowerCase(Locale.ROOT), parts, depth);
      case "=", "<", "<=", ">", ">=", "<=>" -> test(name, parts);
      case "<>" -> test("!=", parts);
      case "IN" -> test("in", parts);
      case "IS_NULL" -> test("is null", parts);
      case "IS_NOT_NULL" -> connect("not", new Expression[] {new Predicate("IS_NULL", parts)}, depth);
      case "STARTS_WITH" -> like("", parts, "%");
      case "ENDS_WITH" -> like("%", parts, "");
      case "CONTAINS" -> like("%", parts, "%");
      default -> null;
    };
  }

  private ObjectNode connect(String op, Expression[] parts, int depth) {
    ObjectNode node = Json.object().put("op", op);
    ArrayNode children = node.putArray("children");
    for (Expression part : parts) {
      ObjectNode child = translate(part, depth + 1);
      if (child == null) {
        return null;
      }
      children.add(child);
    }
    return node;
  }

  /** Translates a test whose parts are a column and then literals of exactly its type. */
  private ObjectNode test(String op, Expression[] parts) {
    if (!(parts[0] instanceof NamedReference column)) {
      return null;
    }
    DataType type = typeOf(column);
    boolean isFloating = DataTypes.FloatType.equals(type) || DataTypes.DoubleType.equals(type);
    // Whether Spark finds -0.0 in a list that holds 0.0 depends on the length of the list.
    if (type == null || op.equals("in") && (isFloating || parts.length == 1)) {
      return null;
    }
    String path = Arrays.stream(column.fieldNames()).map(name -> "`" + name.replace("`", "``") + "`").collect(Collectors.joining("."));
    ObjectNode node = Json.object().put("op", op).put("column", path);
    ArrayNode values = node.putArray("values");
    for (int i = 1; i < parts.length; i++) {
      JsonNode value = parts[i] instanceof Literal<?> literal && type.equals(literal.dataType()) ? valueOf(literal.value(), type) : null;
      if (value == null) {
        return null;
      }
      values.add(value);
    }
    return node;
  }

  private ObjectNode like(String before, Expression[] parts, String after) {
    ObjectNode node = test("like", parts);
    if (node == null || !(((Literal<?>) parts[1]).value() instanceof UTF8String text) || !text.isValid()) {
      return null;
    }
    node.putArray("values").add(before + text.toString().replaceAll("[%_\\\\]", "\\\\$0") + after);
    return node;
  }

  private DataType typeOf(NamedReference column) {
    DataType type = schema;
    for (String name : column.fieldNames()) {
      if (!(type instanceof StructType struct) || struct.getFieldIndex(name).isEmpty()) {
        return null;
      }
      type = struct.apply(name).dataType();
    }
    return type;
  }

  private static JsonNode valueOf(Object value, DataType type) {
    if (value == null) {
      return NullNode.instance;
    }
    return switch (type.typeName().replaceFirst("^decimal.*", "decimal")) {
      case "boolean" -> BooleanNode.valueOf((Boolean) value);
      case "byte", "short", "integer", "long" -> typed("number", value);
      case "float", "double" -> typed(type.typeName(), value);
      case "decimal" -> typed("number", ((Decimal) value).toJavaBigDecimal().toPlainString());
      case "string" -> typed("x", HexFormat.of().formatHex(((UTF8String) value).getBytes()));
      case "binary" -> typed("x", HexFormat.of().formatHex((byte[]) value));
      case "date" -> isPlainDay((Integer) value) ? typed("date", LocalDate.ofEpochDay((Integer) value)) : null;
      case "timestamp", "timestamp_ntz" ->
          isPlainDay((Long) value / MICROS_PER_DAY) ? typed("timestamp", Instant.EPOCH.plus((Long) value, ChronoUnit.MICROS)) : null;
      default -> null;
    };
  }

  private static boolean isPlainDay(long day) {
    return day >= FIRST_DAY && day <= LAST_DAY;
  }

  private static JsonNode typed(String word, Object value) {
    return Json.object().put(word, value.toString());
  }
}
