package render

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/parqvec/parqvec/internal/base/jsonform"
	"github.com/parqvec/parqvec/internal/base/scalar"
	"github.com/parqvec/parqvec/vector"
)

// Scalar returns the JSON form of one value of type t, which is not nested.
// The value is in the form of vector.Vector.Value, and is not nil.
func Scalar(t vector.Type, value any) string {
	switch value := value.(type) {
	case vector.Float16:
		return string(appendFloat16(nil, value))
	case float32:
		return string(appendFloat32(nil, value))
	case float64:
		return string(jsonform.AppendFloat(nil, value, 64))
	case string:
		return jsonform.Quote(value)
	case []byte:
		return jsonform.Quote(base64.StdEncoding.EncodeToString(value))
	case [16]byte:
		return string(jsonform.AppendUUID(nil, value[:]))
	case vector.Decimal:
		if t.Kind == vector.KindDuration { // too long for a time.Duration; its digits are the ticks
			return string(appendDuration(nil, value.Unscaled.Big().Int64(), t.Unit))
		}
		return value.String()
	case time.Duration:
		if t.Kind == vector.KindDuration {
			return string(appendDuration(nil, int64(value), time.Nanosecond))
		}
		return string(jsonform.NewClock(t.Unit, t.UTC).AppendTime(nil, int64(value/t.Unit)))
	case time.Time:
		if t.Kind == vector.KindDate {
			return string(jsonform.AppendDate(nil, int32(value.Unix()/scalar.SecondsPerDay)))
		}
		return string(jsonform.NewClock(t.Unit, t.UTC).AppendInstant(nil, value.UTC()))
	case vector.Interval:
		return string(appendInterval(nil, value))
	default: // booleans and integers
		return fmt.Sprint(value)
	}
}

func appendDuration(buf []byte, ticks int64, unit time.Duration) []byte {
	return append(scalar.AppendDuration(append(buf, '"'), ticks, unit), '"')
}

// Printable returns text as one line that is safe for a terminal: invalid
// bytes and unprintable characters become Go's escapes.
func Printable(text string) string {
	var line strings.Builder
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		character := text[:size]
		if r == utf8.RuneError || !strconv.IsGraphic(r) {
			character = strings.Trim(strconv.Quote(character), `"`)
		}
		line.WriteString(character)
		text = text[size:]
	}
	return line.String()
}

// WriteIndented prints a value as indented JSON, with every control character in its strings escaped.
func WriteIndented(w io.Writer, value any) error {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(value); err != nil {
		return err
	}
	// The encoder has escaped the characters below the space, so any that remain are its own line breaks.
	buf := make([]byte, 0, encoded.Len())
	for _, r := range encoded.String() {
		if r > ' ' && jsonform.IsControl(r) {
			buf = jsonform.AppendEscape(buf, r)
		} else {
			buf = utf8.AppendRune(buf, r)
		}
	}
	_, err := w.Write(buf)
	return err
}
