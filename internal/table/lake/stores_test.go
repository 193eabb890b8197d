package lake_test

import (
	"testing"

	"github.com/parqvec/parqvec/internal/table/lake"
)

func TestSpellingsOfAStoresPaths(t *testing.T) {
	const table = "abfss://c@me.dfs.core.windows.net/t"
	for _, c := range []struct {
		name, folder string
		isBelow      bool
	}{
		{"gcs://b/t/f", "gs://b/t", true},
		{"gs://b/t/f", "s3://b/t", false},
		{"wasbs://c@ME.blob.core.windows.net/t/f", table, true},
		{"az://c/t/f", table, true},
		{table + "/f", "az://c/t", true},
		{"abfss://c@them.dfs.core.windows.net/t/f", table, false},
		{"abfss://c@me.dfs.other.test/t/f", table, false},
		{"az://d/t/f", table, false},
		{"s3://c@me/t/f", "s3://c/t", false},
	} {
		if rest, isBelow := lake.ParseLocation(c.name).Below(lake.ParseLocation(c.folder)); isBelow != c.isBelow || isBelow && rest != "f" {
			t.Errorf("%s below %s gave %q and %v", c.name, c.folder, rest, isBelow)
		}
	}
}
