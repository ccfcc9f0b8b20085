package project

import (
	"crypto/sha256"
	"embed"
	"encoding/json"
	"fmt"
	"io/fs"
	"slices"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/match"
	"github.com/passlens/passlens/core/read"
)

// records hold the steps of the examples as version 1 ran them, with its IDs. They never change.
//
//go:embed version1/*.zst
var records embed.FS

// recordedStep has no Text if its pass changed nothing. Its lists are in the order of the text.
type recordedStep struct {
	Pass, Text        string
	Ops, Values       []ir.ID
	Places            []ir.Pos
	LastOp, LastValue ir.ID
}

func digest(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text)))[:16] }

// recordOf returns nil for an input that was no example of version 1.
func recordOf(input *ir.Snapshot) (steps []recordedStep) {
	if input.Source() == nil {
		return nil
	}
	paths, _ := fs.Glob(records, "version1/*."+digest(input.Source().Text())+".zst")
	if len(paths) == 0 {
		return nil
	}
	packed, _ := records.ReadFile(paths[0])
	text, err := read.Unpack(string(packed))
	if err != nil || json.Unmarshal([]byte(text), &steps) != nil {
		return nil
	}
	return steps
}

// oldProgram is the IR after a recorded step. Its tables lead from the IDs of version 1 to its own.
type oldProgram struct {
	*match.Index
	ops, values map[ir.ID]ir.ID
}

// read returns nil if the step does not parse into what was recorded. Its ops get their places in input.
func (r recordedStep) read(input *ir.Source) *oldProgram {
	snapshot, err := parse(r.Text)
	if err != nil {
		return nil
	}
	ops := slices.Collect(snapshot.Root.Walk())
	values := slices.Concat(ir.Map(ops, match.Values)...)
	if len(ops) != len(r.Ops) || len(values) != len(r.Values) {
		return nil
	}
	old := &oldProgram{ops: map[ir.ID]ir.ID{}, values: map[ir.ID]ir.ID{}}
	for i, op := range ops {
		op.Loc.Pos = r.Places[i] // no one else has this snapshot
		old.ops[r.Ops[i]] = op.ID
	}
	for i, value := range values {
		old.values[r.Values[i]] = value.ID
	}
	snapshot.Trailer = &ir.Trailer{Source: &ir.Source{Parts: input.Parts}}
	old.Index = match.NewIndex(snapshot)
	return old
}
