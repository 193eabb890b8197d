package spark

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/scanexec"
)

// The connector runs `WORKER spark-worker`, and writes one request, a line of JSON, to
// its standard input. The worker prints the greeting, and then an answer:
//
//	describe   a description
//	plan       a planHead, and then a line for each file: a piece that covers all of it
//	scan       an Arrow IPC stream; without a Transform, an empty batch separates the pieces
//
// Paths that are not a Delta or Iceberg table go through Spark's file index. A describe without an index gives their
// listing, and the connector sends the index of that with a second describe, or with a plan.
//
// An answer counts only with the exit status 0. The connector compares the greeting
// whole, so its number must change with anything that an older one would misread.
const (
	command  = "spark-worker"
	greeting = "parqvec spark worker, protocol 3"
)

type request struct {
	Do string `json:"do"`

	// These are for describe and plan.
	Paths     []string          `json:"paths"`
	Options   map[string]string `json:"options"`
	Settings  map[string]string `json:"settings"`
	IsUTC     bool              `json:"isUTC"`  // the session's time zone
	Schema    *sparkSchema      `json:"schema"` // for describe the user's, if any; for plan the table's; for scan the planHead's
	Inference inference         `json:"inference"`
	Index     *fileIndex        `json:"index"`

	// These are for plan.
	Required *sparkSchema      `json:"required"`
	Filter   *filter.Predicate `json:"filter"`
	Limit    *int64            `json:"limit"`

	// These are for scan.
	Common  map[string]json.RawMessage `json:"common"`
	Pieces  json.RawMessage            `json:"pieces"`
	Threads int                        `json:"threads"`
}

// A description has either a schema or a listing.
type description struct {
	Schema   *sparkSchema `json:"schema,omitempty"`
	Listing  *fileListing `json:"listing,omitempty"`
	Pushdown bool         `json:"pushdown"`
}

type planHead struct {
	Schema   sparkSchema `json:"schema"` // may have more than was required
	NumFiles int         `json:"numFiles"`
	// Common is what all splits share: a split without its pieces. The driver holds it once, not once for each split.
	Common *scanexec.Split `json:"common"`
}

func readRequest(in *bufio.Reader) (*request, error) {
	r := new(request)
	line, err := in.ReadBytes('\n')
	if err == nil {
		err = json.Unmarshal(line, r)
	}
	if err != nil {
		return nil, fmt.Errorf("the connector's request: %w", err)
	}
	return r, nil
}

// marshalPiece returns a piece as it is in a serialised split.
func marshalPiece(piece scanexec.Piece) (json.RawMessage, error) {
	bare, err := json.Marshal(scanexec.Split{Pieces: []scanexec.Piece{piece}, Schema: noColumns})
	if err != nil {
		return nil, err
	}
	var parts struct{ Pieces [1]json.RawMessage }
	err = json.Unmarshal(bare, &parts)
	return parts.Pieces[0], err
}

// split joins a task's pieces with what all splits share.
func (r *request) split() (split scanexec.Split, err error) {
	if r.Common == nil || r.Schema == nil {
		return split, errors.New("the connector's request has no split")
	}
	r.Common["pieces"] = r.Pieces
	whole, err := json.Marshal(r.Common)
	if err == nil {
		err = json.Unmarshal(whole, &split)
	}
	return split, err
}
