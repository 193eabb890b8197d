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
//	plan       a planHead, and then a line with the pieces of each split
//	scan       an Arrow IPC stream; without a Transform, an empty batch separates the pieces
//
// An answer counts only with the exit status 0. The connector compares the greeting
// whole, so its number must change with anything that an older one would misread.
const (
	command  = "spark-worker"
	greeting = "parqvec spark worker, protocol 2"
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

	// These are for plan.
	MaxSplits         int64             `json:"maxSplits"`
	OpenCost          int64             `json:"openCost"`
	CompressionFactor float64           `json:"compressionFactor"`
	Required          *sparkSchema      `json:"required"`
	Filter            *filter.Predicate `json:"filter"`
	Limit             *int64            `json:"limit"`

	// These are for scan.
	Common  map[string]json.RawMessage `json:"common"`
	Pieces  json.RawMessage            `json:"pieces"`
	Threads int                        `json:"threads"`
}

type description struct {
	Schema   sparkSchema `json:"schema"`
	Pushdown bool        `json:"pushdown"`
}

type planHead struct {
	Schema      sparkSchema `json:"schema"` // may have more than was required
	SizeInBytes *int64      `json:"sizeInBytes"`
	NumSplits   int         `json:"numSplits"`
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

// piecesOf returns the part of a serialised split that differs from split to split.
func piecesOf(split *scanexec.Split) (json.RawMessage, error) {
	bare, err := json.Marshal(scanexec.Split{Pieces: split.Pieces, Schema: noColumns})
	if err != nil {
		return nil, err
	}
	var parts struct{ Pieces json.RawMessage }
	err = json.Unmarshal(bare, &parts)
	return parts.Pieces, err
}

// split undoes piecesOf.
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
