package scanexec_test

import (
	"context"
	"fmt"

	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/scanexec"
)

// Version 2 of this table deletes the events 2 and 3.
func Example_deltaTable() {
	ctx := context.Background()
	for _, options := range []map[string]string{nil, {"versionAsOf": "1"}} {
		events, err := scanexec.NewSession().Load(ctx, scanexec.LoadOptions{Options: options}, "../testdata/delta/events")
		if err != nil {
			panic(err)
		}
		if events, err = events.Where(filter.Eq("day", "2024-03-01")); err != nil {
			panic(err)
		}
		type Event struct {
			ID   int64
			Kind string
		}
		var found []Event
		for event, err := range scanexec.Rows[Event](ctx, events) {
			if err != nil {
				panic(err)
			}
			found = append(found, event)
		}
		fmt.Println(found)
	}
	// Output:
	// [{1 click} {4 click}]
	// [{1 click} {2 buy} {3 view} {4 click}]
}

func ExampleSession_History() {
	history, err := scanexec.NewSession().History(context.Background(), scanexec.LoadOptions{}, "../testdata/delta/events")
	if err != nil {
		panic(err)
	}
	for _, version := range history {
		fmt.Println(version.ID, version.Operation, version.IsCurrent)
	}
	// Output:
	// 0 WRITE false
	// 1 WRITE false
	// 2 DELETE false
	// 3 WRITE true
}
