package scene

import (
	"github.com/passlens/passlens/core/dialect/sdy"
	"github.com/passlens/passlens/core/history"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/layout"
	"github.com/passlens/passlens/web/scene/display"
)

// Options say what a picture shows. The zero value is the usual picture.
type Options struct {
	// Root is the op to show, with what it holds. If it is 0 or gone, the whole program is shown.
	Root uint32
	// Folded says of an op or a name scope whether it hides what it holds. If not listed, ops are open and scopes folded.
	Folded map[uint32]bool
	// Reveal is an op whose enclosing ops and scopes are open whatever Folded says, or 0.
	Reveal uint32
	// MostOps, unless it is 0, is the size past which a program is drawn as an overview of folded parts.
	MostOps int
	// Keep are further ops whose parts an overview opens.
	Keep []uint32
	// Scopes groups ops by the names in their locations, such as "dense/MatMul".
	Scopes bool
	// SplitIslands draws an island that wraps one op as a box around it, and SplitConstants draws constants as ops.
	SplitIslands, SplitConstants bool
	HideControl, HideGhosts      bool
	// HideMemory leaves out the edges between ops that touch the same memory. The ops keep their order.
	HideMemory bool
	// ProgramOrder puts each op below the one before it.
	ProgramOrder bool
	// ControlFlow draws each block of a region that has many as a list of its ops.
	ControlFlow bool
	// OnlyChanges leaves out all but the changed ops and their neighbours.
	OnlyChanges bool
	// Shardings writes each value's sharding, and its shape on one device, under its type.
	Shardings bool
	// Survey, if set, is that of the snapshot.
	Survey *sdy.Survey
	// ColorBy is one of the Color constants, or else the name of an attribute.
	ColorBy string
	// ColorOf, if set, gives each op's entry of the legend, or "". ColorBy then only must not be ColorByRole.
	ColorOf func(op ir.ID) string
	// Name and FormerName, if set, name values and blocks after and before the step, in place of the snapshots' texts.
	Name, FormerName func(ir.ID) string
	// Classes, if set, are all entries that ColorOf can give, which so keep their order and their colours.
	Classes []string
}

// What ops can be coloured by.
const (
	ColorByRole    = ""
	ColorByNothing = "none"
	ColorByDialect = "dialect"
	ColorByDevice  = "device"
	ColorByCluster = "cluster"
	// ColorBySharding goes by what the program states for an argument, or for an op's first result.
	ColorBySharding = "sharding"
)

// Change is the step that led to a snapshot. The zero value marks nothing.
type Change struct {
	Before *ir.Snapshot
	Diff   *history.Diff
	// Lowerings are drawn with what they became, in place of ghosts.
	Lowerings []history.Lowering
}

// Builder makes the pictures of one program. Each keeps the order of the one before, and a region that is as it was
// is not laid out again. The zero value is ready to use.
type Builder struct {
	places map[itemKey]layout.Place
	// The layouts of the last two pictures, by a hash of their graphs.
	recent, older map[uint64]*layout.Result
	tables        tables
}

// Build lays out a snapshot.
func (b *Builder) Build(snapshot *ir.Snapshot, change Change, options Options) *display.Picture {
	defer b.tables.empty()
	m := newModel(snapshot, change, options, &b.tables)
	m.connect()
	m.labelBundles()
	m.orderByMemory()
	if options.OnlyChanges {
		m.keepChanges()
	}
	if options.ProgramOrder {
		m.orderAsWritten()
	} else if m.hasBlocks {
		m.putBranchesLast()
	}
	if options.Shardings {
		m.makeRoomForShardings()
	}
	m.lift()
	a := &arranger{Builder: b, layouts: map[uint64]*layout.Result{}}
	a.arrange(m.root)
	b.recent, b.older = a.layouts, b.recent
	picture, places := m.emit()
	b.places = places
	return picture
}
