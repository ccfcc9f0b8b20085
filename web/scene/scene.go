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
}

// Build lays out a snapshot.
func (b *Builder) Build(snapshot *ir.Snapshot, change Change, options Options) *display.Picture {
	m := newModel(snapshot, change, options)
	m.connect()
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

// item is a box to be.
type item struct {
	itemKey
	kind    display.Kind
	variant display.Variant
	mark    display.Mark
	// owner is the op of a loop's frame.
	owner ir.ID
	// node is the op shown; it is nil for scopes, blocks and arguments.
	node            *ir.Node
	title, subtitle string
	// from is the lowering that made the op, or that a frame stands for.
	from     *history.Lowering
	parent   *item
	children []*item
	depth    int
	// hidden lists the ops that have no box of their own, and that this one stands for.
	hidden []ir.ID
	chips  []chip
	// inputs and outputs count the data ports.
	inputs, outputs int
	ghost, dropped  bool
	// listsOps says that the children are lines, and listsBlocks that the blocks inside list theirs.
	listsOps, listsBlocks bool
	// feeds has, for each operand, the argument that it feeds. Such an argument needs room for the ports above it.
	feeds []*item
	room  float64
	// labelWidth is what the widest label under the item needs, if room is to be made for it.
	labelWidth float64
	// rank fixes the place from left to right, unless it is 0.
	rank int

	inner *interior // of an open item, once an edge runs in it
	index int       // among its parent's layout nodes
	// The size includes the chips; the place is relative to the parent.
	width, height float64
	place         layout.Point
	ports         []float64 // of the inputs, if chips make them uneven
	box           int32
}

// itemKey names an item from one picture to the next.
type itemKey struct{ op, value ir.ID }

// chip is a constant that sits on an input port.
type chip struct {
	constant *item
	port     int
	text     string
}

// The ports that carry no data. All control edges meet an item at one, and all edges of memory at another. A value made
// in a folded scope has no port until something outside uses it.
const (
	controlPort = -1 - iota
	memoryPort
	middlePort
	unassignedPort
)

// source is where a value comes from.
type source struct {
	item *item
	port int
	typ  *ir.Type
}

// wire is an edge to be.
type wire struct {
	source
	to     *item
	toPort int
	value  ir.ID
	kind   display.EdgeKind
	// label takes the place of the type. An unseen wire only holds its ends in order.
	label  string
	unseen bool
	// orders is the op that a wire without a value comes from.
	orders ir.ID
	// legs are its parts in the layouts that it passes through, in order.
	legs []leg
}

func (it *item) isOpen() bool { return it.kind == display.Open || it.kind == display.Block }

func (it *item) add(child *item) *item {
	child.parent, child.depth, it.children = it, it.depth+1, append(it.children, child)
	return child
}
