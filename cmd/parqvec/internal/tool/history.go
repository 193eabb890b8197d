package tool

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/parqvec/parqvec/export"
	"github.com/parqvec/parqvec/internal/text/sparktext"
	"github.com/parqvec/parqvec/scanexec"
	"github.com/parqvec/parqvec/vector"
)

var historySchema = &vector.Schema{Fields: []vector.Field{
	{Name: "id", Type: vector.Type{Kind: vector.KindInt64}},
	{Name: "time", Type: vector.Type{Kind: vector.KindTimestamp, Unit: time.Millisecond, UTC: true}},
	{Name: "operation", Type: vector.Type{Kind: vector.KindString}},
	{Name: "current", Type: vector.Type{Kind: vector.KindBool}},
}}

// History prints the versions of a table, as Spark's table or as JSON Lines.
func (in Input) History(ctx context.Context, w io.Writer, asJSON bool) error {
	if len(in.Paths) > 1 {
		return errors.New("history takes one table")
	}
	session := scanexec.NewSession()
	opts, paths, err := in.loadOptions(session, nil, in.Paths)
	if err != nil {
		return err
	}
	history, err := session.History(ctx, opts, paths[0])
	if err != nil {
		return err
	}
	rows, err := vector.NewBuilder(historySchema)
	for i := 0; i < len(history) && err == nil; i++ {
		err = rows.Append(history[i].ID, history[i].Time, history[i].Operation, history[i].IsCurrent)
	}
	if err != nil {
		return err
	}
	all := func(yield func(*vector.Batch, error) bool) { yield(rows.Batch(), nil) }
	if asJSON {
		return export.WriteJSON(w, historySchema, all, export.JSONOptions{Threads: 1})
	}
	return sparktext.Show(w, historySchema, all, len(history), 0)
}
