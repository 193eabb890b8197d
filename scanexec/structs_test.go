package scanexec_test

import (
	"reflect"
	"testing"

	"github.com/parqvec/parqvec/scanexec"
)

func TestStructsOfAFrame(t *testing.T) {
	type (
		home struct{ City string }
		shop struct {
			ID, K int
			Home  *home
			Items []struct{ A int }
		}
	)
	frame := where(load(t, newSession(t), shops(), scanexec.LoadOptions{}), "id IN (2, 3, 5)")
	var got []shop
	for shops, err := range scanexec.RowsInto(t.Context(), frame, make([]shop, 2)) {
		got = append(got, must(shops, err)...)
	}
	want := []shop{{2, 1, &home{"Oslo"}, []struct{ A int }{{20}}}, {ID: 3, K: 1}, {5, 2, &home{"Oslo"}, []struct{ A int }{{50}}}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}

	var objects []object
	for row, err := range scanexec.Rows[object](t.Context(), must(frame.Select("home.zip", "_metadata.row_index"))) {
		objects = append(objects, must(row, err))
	}
	wantObjects := []object{{"zip": int32(2), "row_index": int64(1)}, {"zip": nil, "row_index": int64(2)}, {"zip": int32(5), "row_index": int64(0)}}
	if !reflect.DeepEqual(objects, wantObjects) {
		t.Errorf("got %v, want %v", objects, wantObjects)
	}

	var last error
	for _, err := range scanexec.Rows[struct{ Home home }](t.Context(), frame) {
		last = err
	}
	wantError(t, last, `row 1, column "home"`, "cannot hold null")
}
