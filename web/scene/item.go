package scene

import (
	"github.com/passlens/passlens/core/history"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/layout"
	"github.com/passlens/passlens/web/scene/display"
)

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
	// hides lists the outermost ops that a folded item of an overview stands for, and within what a step did to any.
	hides  []*ir.Node
	within tally
	// arguments is set on a folded part that stands for some of them.
	arguments *blockArguments
	chips     []chip
	// givesMany says that all results leave at one port, and takesMany that the edges from one port come as one.
	givesMany, takesMany bool
	// lastUses are those of a folded part's data, and of its control.
	lastUses [2]lastUse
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
	hasBox        bool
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
	// constant is the op that gives the value, if that is one and lies in a folded part.
	constant *ir.Node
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
	// bundled counts the further edges that it stands for. A mute wire has no label.
	bundled int
	isMute  bool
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
