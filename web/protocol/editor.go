package protocol

import "github.com/passlens/passlens/core/project"

// The requests of the graph editor. None of them changes the engine.
const (
	// Apply is Try for an edit of the graph, and tells what it does. Preview is the same for an open form.
	Apply   Method[Trial, Applied] = "apply"
	Preview Method[Trial, Applied] = "preview"
	// ListOps lists the ops that can be added, those first that are likely to be wanted.
	ListOps Method[Picked, []PaletteOp] = "listOps"
	// DescribeOp replies with the form for a new op.
	DescribeOp Method[Sketch, OpForm] = "describeOp"
	// ListOffers lists the edits for a context menu, and ListWires those that a dragged edge may mean.
	ListOffers Method[Picked, []Offer] = "listOffers"
	ListWires  Method[Wire, []Offer]   = "listWires"
	// CopyOps replies with the edit that pastes them.
	CopyOps Method[Picked, project.Edit] = "copyOps"
)

// Handle is a box of the graph: an op, or with a Value one of its arguments or blocks.
type Handle struct {
	Op, Value ID
	Argument  bool `json:",omitempty"`
}

// Body is the Value of a handle for the inside of an op that has one block.
const Body ID = 1<<32 - 1

// Picked is what the user has selected, in that order. New ops go behind or into the last.
type Picked struct {
	Step    int
	Handles []Handle
}

// Applied is an edit that the engine has tried.
type Applied struct {
	Edit project.Edit
	// Input is the text that takes the input's place, for a trial InPlace. Moved then has the new IDs of its ops.
	Input string    `json:",omitempty"`
	Moved map[ID]ID `json:",omitempty"`
	// Made are the new ops, and Types the results of the last. Argument is the place of one that was added or changed
	// among those of its op, from 1.
	Made     []ID
	Types    []string
	Op       ID
	Argument int
	// Problem is why the program is not valid after the edit, and Note what else the user should know.
	Problem, Note string
	// NeedsTypes, in a preview, says that there is no edit until the user gives the types of the results.
	NeedsTypes bool
}

// PaletteOp is an op with its operands, attributes and results in a line.
type PaletteOp struct {
	Name, Signature string
	InUse           bool `json:",omitempty"`
}

// Sketch names an op that is to be added. Without a name it is the constant of the dialect in use.
type Sketch struct {
	Picked
	Name string
}

// OpForm is what can be said of a new op.
type OpForm struct {
	Name string
	// Where says in words where it goes.
	Where string
	// Values are those that it can see.
	Values []Value
	Slots  []SlotField
	Attrs  []AttrField
	// HasResults is false for an op that never has any, and Type is a likely one for a constant.
	HasResults, HasRegions bool
	Type                   string
}

// SlotField is an operand, or a run of them.
type SlotField struct {
	Name, Wants    string
	Required, Many bool
	// Fitting are the values of the form whose types it takes, and Chosen those that the user had picked.
	Fitting, Chosen []ID
}

// AttrField is an attribute. Words are all its values, if it has few.
type AttrField struct {
	Name, Wants string
	Required    bool
	Words       []string
}

// Offer is an edit with a label for a menu.
type Offer struct {
	Label string
	Edit  project.Edit
}

// Wire is an edge that was dragged from a producer to a user, or to a hole. Operand, unless it is 0, is one more than
// that of the user which it is for.
type Wire struct {
	Step     int
	From, To Handle
	Operand  int
}
