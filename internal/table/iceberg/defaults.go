package iceberg

import (
	"encoding/hex"
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/parqvec/parqvec/internal/base/errs"
	"github.com/parqvec/parqvec/internal/table/listing"
	"github.com/parqvec/parqvec/vector"
)

// Defaults are the values of fields in the files that are older than them, by field id, in Iceberg's JSON for single values.
type Defaults map[int32]string

// Of returns a field's default in the form of vector.Vector.Value, which is nil if it has none.
func (d Defaults) Of(f *vector.Field) (any, error) {
	text, ok := d[f.ID]
	if !ok || !f.HasID {
		return nil, nil
	}
	value, err := d.parse(jsontext.Value(text), &f.Type)
	if err != nil {
		return nil, errs.Corrupt("its default %.80s: %w", text, err)
	}
	return value, nil
}

func (d Defaults) parse(stated jsontext.Value, t *vector.Type) (_ any, err error) {
	text := string(stated)
	switch {
	case stated.Kind() == 'n':
		return nil, nil
	case t.Kind == vector.KindStruct:
		return d.parseStruct(stated, t)
	case t.Kind == vector.KindList:
		return d.parseList(stated, &t.Fields[0].Type)
	case t.Kind == vector.KindMap:
		return d.parseMap(stated, t)
	case stated.Kind() == '"':
		if err := json.Unmarshal(stated, &text); err != nil {
			return nil, err
		}
	}
	if t.Kind == vector.KindBinary || t.Kind == vector.KindFixedBinary {
		return hex.DecodeString(text)
	}
	return listing.ParseValue(&text, t)
}

// parseStruct gives each field that the value lacks its own default.
func (d Defaults) parseStruct(stated jsontext.Value, t *vector.Type) (_ any, err error) {
	var byID map[string]jsontext.Value
	if err := json.Unmarshal(stated, &byID); err != nil {
		return nil, err
	}
	values := map[string]any{}
	for i := range t.Fields {
		f := &t.Fields[i]
		if part, ok := byID[fmt.Sprint(f.ID)]; ok {
			values[f.Name], err = d.parse(part, &f.Type)
		} else {
			values[f.Name], err = d.Of(f)
		}
		if err != nil {
			return nil, err
		}
	}
	return values, nil
}

func (d Defaults) parseList(stated jsontext.Value, element *vector.Type) (values []any, err error) {
	var parts []jsontext.Value
	err = json.Unmarshal(stated, &parts)
	values = make([]any, len(parts))
	for i := 0; i < len(parts) && err == nil; i++ {
		values[i], err = d.parse(parts[i], element)
	}
	return values, err
}

func (d Defaults) parseMap(stated jsontext.Value, t *vector.Type) (any, error) {
	var parts struct {
		Keys   jsontext.Value `json:"keys"`
		Values jsontext.Value `json:"values"`
	}
	if err := json.Unmarshal(stated, &parts); err != nil {
		return nil, err
	}
	keys, err := d.parseList(parts.Keys, &t.Fields[0].Type)
	if err != nil {
		return nil, err
	}
	values, err := d.parseList(parts.Values, &t.Fields[1].Type)
	if err != nil || len(keys) != len(values) {
		return nil, fmt.Errorf("it has %d keys, but not as many values of the type %v", len(keys), t.Fields[1].Type)
	}
	entries := make([]vector.MapEntry, len(keys))
	for i := range entries {
		entries[i] = vector.MapEntry{Key: keys[i], Value: values[i]}
	}
	return entries, nil
}
