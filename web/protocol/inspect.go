package protocol

// Mark is what a step did to an op or an attribute; empty for nothing.
type Mark string

// The marks.
const (
	Added   Mark = "added"
	Removed Mark = "removed"
	Changed Mark = "changed"
	Moved   Mark = "moved"
	// An op that is Lowered has become ops of another dialect, and one that is Replaced others of its own.
	Lowered  Mark = "lowered"
	Replaced Mark = "replaced"
	// Skipped stands for unchanged lines of a diff.
	Skipped Mark = "skipped"
)

// Ref names an op.
type Ref struct {
	Op   ID
	Name string
	// Note tells it from others of its name: its symbol, or the name in its location.
	Note string `json:",omitempty"`
	// Count, if not 0, is the number of ops of the name for which it stands.
	Count int `json:",omitempty"`
}

// StepDetail is what one step or rewrite did.
type StepDetail struct {
	// Pass is the name of our pass that the step ran or that a dump's step names.
	Pass string
	// Options are those that the pipeline gave it.
	Options map[string]string
	Rewrite *Rewrite
	Counts  Counts
	Ops     int
	// Groups gather alike changes: those of values, and then those of ops. For the input they hold all ops, without a mark.
	Groups []Group
	Fault  *Fault
}

// Group is the changes that did the same to ops or attributes of one name.
type Group struct {
	Name  string
	Mark  Mark
	Count int
	// Valued says that Name is an attribute's, or "type", and not an op's.
	Valued bool `json:",omitempty"`
	// Into says what lowered or replaced ops became.
	Into string `json:",omitempty"`
}

// MembersPerPage is the most members in one reply.
const MembersPerPage = 100

// MemberPage asks for the members of a group. If the moment has no such group, they are those of its first.
type MemberPage struct {
	At
	Name string
	Mark Mark
	From int
}

// Members is a page of a group.
type Members struct {
	Group
	From    int
	Members []Member
}

// Member is an op of a group, with the values of its attribute or type. A changed op has New in words.
type Member struct {
	Ref
	Old, New string `json:",omitempty"`
}

// Rewrite is one unit of a pass's work.
type Rewrite struct {
	// Number counts from 1.
	Number  int
	Name    string
	Matched []Ref
	Made    []Ref
	// Focus is the op that shows best what it did.
	Focus  ID
	Counts Counts
}

// RewriteCount tells how many of a step's rewrites have one name, and the number of the first.
type RewriteCount struct {
	Name         string
	Count, First int
}

// Op is what the inspector shows. Its Op is 0 if the op is neither in the IR nor was just removed from it.
type Op struct {
	Ref
	// IsCut says that some list of values or of callers ends at MostRows.
	IsCut bool `json:",omitempty"`
	Mark  Mark
	// Location is its loc(...), and Line says where it stands in what was opened.
	Location, Line string
	// Nth counts from 1 to it among the ops of the moment, and then among those that the moment has removed.
	Nth int
	// Stacks are that location as call stacks, unless it names no file. StacksCut says that it has more.
	Stacks    []Stack `json:",omitempty"`
	StacksCut bool    `json:",omitempty"`
	// Findings are those of the step that may be about the op.
	Findings []Finding `json:",omitempty"`
	// Text has the op as it was written, if its syntax is unknown.
	Text Attr
	// Parents are the ops around it, the outermost first.
	Parents                      []Ref
	Operands, Results, Arguments []Value
	Attrs                        []Attr
	Successors                   []Successor
	// OpenSlots name the runs of operands that can take one more, and TakesArguments says that its body can.
	OpenSlots      []string `json:",omitempty"`
	TakesArguments bool     `json:",omitempty"`
	// Tilings are those of its results and arguments that have a sharding.
	Tilings []Tiling `json:",omitempty"`
	// Callees are the functions that it names, and Callers the ops that name it.
	Callees, Callers []Ref
	History          []Event
	Fault            *Fault
	// Embedded is set for an op of a program that is serialized in an attribute, which cannot be edited.
	Embedded bool
	// Counterpart, for an op that the moment lacks, is its copy in such a program, or the op that it is a copy of.
	Counterpart ID `json:",omitempty"`
}

// Successor is a block that a branch may go to. When is like "true", or empty.
type Successor struct {
	Block, When string
	// First is the block's first op, and Passed pairs each of its arguments with what the branch gives it.
	First  Ref
	Passed []string
}

// UnknownType is shown for the type of a value where the text does not prove one.
const UnknownType = "unknown type"

// Value is an operand, a result or a block argument.
type Value struct {
	ID         ID
	Name, Type string
	// Slot is an operand's name in the op's spec. A Hole is one that is not connected yet.
	Slot           string `json:",omitempty"`
	Required, Hole bool   `json:",omitempty"`
	// Was is the type, or for an operand the producer, that the step replaced.
	Was string `json:",omitempty"`
	// Sharding is in brief. It is "" unless the program has shardings.
	Sharding string `json:",omitempty"`
	// Fields are the parts of a quantized type.
	Fields []Attr `json:",omitempty"`
	// Ends are the producer of an operand, or the users of a result, once for each use.
	Ends []Ref `json:",omitempty"`
	// Unlisted counts the users past MostRows.
	Unlisted int `json:",omitempty"`
}

// MostRows bounds each list of an op, since the page reads a reply on the thread that takes its input.
const MostRows = 5000

// Attr is an attribute, or a field of a decoded one. Old is set if it is Changed or Removed.
type Attr struct {
	Name, Value, Old string
	Mark             Mark
	// Cut says that Value is not the whole text: that is too long, or an enum goes by its name.
	Cut    bool   `json:",omitempty"`
	Fields []Attr `json:",omitempty"`
	// Numbers describes the elements of a long constant, and has its size for a name. OldNumbers is for those before.
	Numbers, OldNumbers *Tensor `json:",omitempty"`
	// Weights says that they are too many to edit as text.
	Weights bool `json:",omitempty"`
	// SetBy is what gave the attribute its value; nil if it came with the input.
	SetBy *Event `json:",omitempty"`
}

// MarkedFirst returns the attributes that differ and then the others, each in their order.
func MarkedFirst(attrs []Attr) []Attr {
	var marked, plain []Attr
	for _, attr := range attrs {
		if attr.Mark != "" {
			marked = append(marked, attr)
		} else {
			plain = append(plain, attr)
		}
	}
	return append(marked, plain...)
}

// Event is an entry of an op's history.
type Event struct {
	Place
	Pass string
	Mark Mark
	Text string
	// Related are the ops that Text ends with.
	Related []Ref `json:",omitempty"`
	// RelatedStep is a step that has them.
	RelatedStep int `json:",omitempty"`
	// Basis says how they are known, unless that is sure.
	Basis string `json:",omitempty"`
}

// PrintRequest asks for the text of a moment or, with Diff, for its changes.
type PrintRequest struct {
	At
	Diff bool `json:"diff"`
	// Of a large program, the reply is the excerpt that has the op Around, unless Whole is set and can be met.
	Around ID   `json:"around,omitempty"`
	Whole  bool `json:"whole,omitempty"`
}

// Excerpt says which part of a large text is shown.
type Excerpt struct {
	// Page counts from 1.
	Page, Pages int
	// Earlier and Later are ops of the pages beside it, or 0.
	Earlier, Later ID
	// Fits says that the whole text can be shown.
	Fits bool
}

// Text is IR as text.
type Text struct {
	Text string `json:"text"`
	// A diff has a mark for each of its Lines, and Ranges for what is added and removed within one.
	Lines  []Mark  `json:"lines"`
	Ranges []Range `json:"ranges"`
	// Spans has three numbers for each op: its ID, and its first and last line. Outer ops come first.
	Spans []int  `json:"spans"`
	Fault *Fault `json:"fault"`
	// Numbers, for a dump, has the number of each line in its file, or 0.
	Numbers []int `json:"numbers"`
	// Excerpt is nil if the text is whole.
	Excerpt *Excerpt `json:"excerpt"`
}

// Range is a part of a text, in UTF-16 units.
type Range struct {
	From int  `json:"from"`
	To   int  `json:"to"`
	Mark Mark `json:"mark"`
}

// Query is a search of one moment. docs/page.md gives the syntax of its text.
type Query struct {
	At
	Text string
	// Removed also finds the ops that the moment has just removed.
	Removed bool
}

// Matches are the results of a search.
type Matches struct {
	First []Member
	// Ops are all of them, unless Count is very large.
	Ops   []ID
	Count int
}

// Question asks what a pass makes of an op. If Pass is the step's own, it is about that run; otherwise the pass is
// tried on the IR of the place.
type Question struct {
	Place
	Pass string
}

// Answer has the rewrites that touched the op, and the checks that declined it.
type Answer struct {
	Rewrites []string
	Declines []Decline
	// Basis says what was run on what, unless it is the step's own run.
	Basis string
	Fault *Fault
}

// Decline is a check that looked at an op and left it alone.
type Decline struct{ Check, Reason string }

// BreakKind is what a breakpoint waits for.
type BreakKind string

// The first two take the Name of an op, the third that of an attribute, and the last the Op of the place.
const (
	OpAppears   BreakKind = "appears"
	OpGoes      BreakKind = "goes"
	AttrChanges BreakKind = "attribute"
	OpIsTouched BreakKind = "touched"
)

// Breakpoint is a condition to run to, from a place.
type Breakpoint struct {
	Place
	Kind BreakKind
	Name string
}

// Drawing asks for the graph of a moment.
type Drawing struct {
	At
	Look
	// Folded holds the user's choice for the ops and name scopes that they have opened or folded.
	Folded map[ID]bool
	// Reveal is an op that must not be folded away.
	Reveal ID
	// Keep are further ops whose parts an overview leaves open.
	Keep []ID
	// Chip is the one that the colours of time and memory are for.
	Chip string
}

// Look is how the graph is drawn. Its zero value is the default.
type Look struct {
	SeparateIslands, SeparateConstants, HideControl, HideGhosts, Scopes, OnlyChanges bool
	HideMemory, ProgramOrder, ControlFlow, Shardings                                 bool
	// Whole draws every op of a large program, in place of an overview.
	Whole bool
	// ColorBy is as in web/scene, or one of the simulator's below.
	ColorBy string
}

// MostOpsDrawn is the size past which even a whole picture would not fit in a tab, and so is an overview.
const MostOpsDrawn = 200_000

// Tried lists passes that would change the IR. Next is the index of the first that has not been tried.
type Tried struct {
	// Untried are the passes that are not loaded, or all if the program is large.
	Untried  []string `json:",omitempty"`
	Changing map[string]Counts
	Next     int
}

// The colourings by what the simulator finds.
const (
	ByTime   = "estimated time"
	ByMemory = "estimated memory"
	ByError  = "error against float"
)
