package engine

import (
	"cmp"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/nested"
	"github.com/passlens/passlens/core/project"
	"github.com/passlens/passlens/web/protocol"
)

// shelf numbers the programs that the ops of one session hold in their attributes.
type shelf struct {
	*nested.Shelf
	of *project.Session
}

func (e *Engine) shelfFor(snapshots ...*ir.Snapshot) *nested.Shelf {
	if e.shelf.of != e.session {
		e.shelf = shelf{of: e.session}
	}
	e.shelf.Shelf = e.shelf.WithRoom(snapshots...)
	return e.shelf.Shelf
}

// withEmbedded unpacks only the programs that passes have embedded, whose IDs are the snapshot's own.
func withEmbedded(snapshot *ir.Snapshot) *ir.Snapshot {
	return (*nested.Shelf)(nil).View(snapshot).Unpacked
}

// noteHeld says where the program in an attribute is drawn, or why it is not.
func noteHeld(op *protocol.Op, program *nested.Program) {
	if program == nil {
		return
	}
	if program.Err != nil {
		op.Fault = cmp.Or(op.Fault, &protocol.Fault{Message: program.Complaint(), Op: op.Op})
		return
	}
	for i, row := range op.Attrs {
		if row.Name == program.Attr && row.Mark == "" {
			op.Attrs[i].Value, op.Attrs[i].Cut = "the program that is drawn inside this op", true
		}
	}
}
