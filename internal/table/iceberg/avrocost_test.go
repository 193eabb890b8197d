package iceberg

import (
	"fmt"
	"testing"
)

func TestAvroSchemasThatAreCostlyToDecode(t *testing.T) {
	record := func(name, a, b string) string {
		return fmt.Sprintf(`{"type":"record","name":%q,"fields":[{"name":"a","type":%s},{"name":"b","type":%s}]}`, name, a, b)
	}
	doubling := func(depth int) string {
		schema := record("r0", `"int"`, `"null"`)
		for i := range depth {
			schema = record(fmt.Sprint("r", i+1), schema, fmt.Sprintf(`["null","r%d"]`, i))
		}
		return schema
	}
	for schema, isCostly := range map[string]bool{
		doubling(3):  false,
		doubling(70): true,
		record("r", `{"type":"fixed","name":"x.f","size":1}`, `{"type":"map","values":{"type":"array","items":"x.f"}}`): false,
		record("r", `"int"`, `["null","r"]`):                               true,
		record("r", `"int"`, `{"type":"array","items":"null"}`):            true,
		`{"type":"array","items":` + record("r", `"null"`, `"null"`) + `}`: true,
		`{"type":"array","items":{"type":"fixed","name":"f","size":0}}`:    true,
	} {
		if _, err := parseByFieldID([]byte(schema)); (err != nil) != isCostly {
			t.Errorf("%.200s: got error %v", schema, err)
		}
	}
}
