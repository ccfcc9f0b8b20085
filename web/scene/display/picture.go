package display

// Point and Rect are in the picture's units, which are pixels at zoom 1.
type Point struct{ X, Y float32 }

// Rect is a rectangle, given by its top left corner and its size.
type Rect struct{ X, Y, W, H float32 }

// Center returns the middle of r.
func (r Rect) Center() Point { return Point{r.X + r.W/2, r.Y + r.H/2} }

func (r Rect) meets(o Rect) bool {
	return r.X <= o.X+o.W && o.X <= r.X+r.W && r.Y <= o.Y+o.H && o.Y <= r.Y+r.H
}

func (r Rect) holds(o Rect) bool {
	return r.X <= o.X && r.Y <= o.Y && o.X+o.W <= r.X+r.W && o.Y+o.H <= r.Y+r.H
}

func (r Rect) grown(by float32) Rect { return Rect{r.X - by, r.Y - by, r.W + 2*by, r.H + 2*by} }

func (r Rect) union(o Rect) Rect {
	x, y := min(r.X, o.X), min(r.Y, o.Y)
	return Rect{x, y, max(r.X+r.W, o.X+o.W) - x, max(r.Y+r.H, o.Y+o.H) - y}
}

// Kind says what a box stands for.
type Kind uint8

// The kinds of box.
const (
	Plain    Kind = iota // an op without regions
	Open                 // an op or a name scope that shows what it holds
	Folded               // one that hides it
	Block                // one of several blocks or regions of an op
	Argument             // an argument of a block
	Chip                 // a constant, on its user
	Line                 // an op, as a line of text in a block that lists them
)

// Variant tells boxes of one kind apart.
type Variant uint8

// The variants.
const (
	Usual       Variant = iota
	Constant            // a Plain op whose subtitle is its value
	Listing             // a Block of lines
	LoopFrame           // a Block around the blocks of a loop
	Hole                // a Chip for an operand that is not connected yet
	EmptyReturn         // the return of a function that gives nothing
	Part                // a scope that an overview has made, of many ops, blocks or arguments
)

// Mark is a set of things that a step did to an op.
type Mark uint8

// The marks.
const (
	Added Mark = 1 << iota
	Removed
	Modified
	Moved
	Within // something that the box hides has changed
)

// HeaderHeight is the height of an Open box's title bar.
const HeaderHeight = 28

// Text is an index into Picture.Texts; 0 is the empty string.
type Text uint32

// Box is an op, a name scope, a block or an argument. A box comes after the one that holds it.
type Box struct {
	Rect
	// Op is the op's ID; for a Block or an Argument, that of the op that owns it. See also IsScope.
	Op uint32
	// Value is the ID of an Argument's value or of a Block.
	Value uint32
	// Callee is the ID of the function that the op refers to, or 0.
	Callee uint32
	// Change is the first changed op that a box of an overview hides, or 0.
	Change uint32
	// Parent is the index of the box that holds this one, or -1. A Chip's parent is its user.
	Parent int32
	// Detail has a line for each attribute.
	Title, Subtitle, Detail Text
	Kind                    Kind
	Mark                    Mark
	// Color is 0 for none, or one more than an index into Picture.Legend.
	Color   uint8
	Variant Variant
	// Gives says that it is an argument, or an op that has a result.
	Gives bool
}

// ScopeBit is set in the IDs that name scopes have in place of an op's. They fold and open like ops.
const ScopeBit = 1 << 31

// IsScope reports whether the box is a name scope, and so no op.
func (b *Box) IsScope() bool { return b.Op&ScopeBit != 0 }

// isOp reports whether the box is one of those that hold no others.
func (b *Box) isOp() bool { return b.Kind == Plain || b.Kind == Folded }

// EdgeKind says what an edge carries.
type EdgeKind uint8

// The kinds of edge.
const (
	Data EdgeKind = iota
	Control
	Branch // from a terminator to a block
	Back   // a Branch that starts another turn of a loop
	Ghost  // from or to a removed op
	Read   // to an op that reads memory, from the one that last changed it
	Write  // to an op that changes memory, from those that last touched it
)

// Edge is one use of a value.
type Edge struct {
	// From and To are indices of boxes.
	From, To int32
	// Points[Start:End] is the course. Between two points it is an S that leaves and arrives vertically.
	Start, End uint32
	Value      uint32
	// Label is the value's type, or says when a branch is taken or what is done to memory.
	Label Text
	Kind  EdgeKind
	// Labelled is set on one edge of each value.
	Labelled bool
	// LabelRoom is how wide the label may be.
	LabelRoom uint16
}

// Alias leads from the ops First to Last, which have no boxes, to the one that stands for them, such as the folded op
// that holds them.
type Alias struct {
	First, Last uint32
	Box         int32
}

// AddAlias takes ops in the order of their IDs.
func (p *Picture) AddAlias(op uint32, box int32) {
	if last := len(p.Aliases) - 1; last >= 0 && p.Aliases[last].Box == box && p.Aliases[last].Last+1 == op {
		p.Aliases[last].Last = op
		return
	}
	p.Aliases = append(p.Aliases, Alias{op, op, box})
}

// LegendEntry is a colour's meaning. Swatch gives the colour.
type LegendEntry struct {
	Label Text
	Count uint32
}

// Picture is a graph that has been laid out. It must not change once it has been drawn or searched.
type Picture struct {
	Width, Height float32
	// HasBlocks says that some region has many.
	HasBlocks bool
	// IsOverview says that the program is too large to be drawn at once, and so is folded into parts.
	IsOverview bool
	Boxes      []Box
	Edges      []Edge
	Points     []Point
	Aliases    []Alias
	Legend     []LegendEntry
	Texts      []string
	index      *index
}

// Bounds returns the rectangle that holds everything.
func (p *Picture) Bounds() Rect { return Rect{0, 0, p.Width, p.Height} }

func (p *Picture) course(e *Edge) []Point { return p.Points[e.Start:e.End] }
