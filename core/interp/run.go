package interp

import (
	"cmp"
	"errors"
	"fmt"
	"hash/fnv"
	"math"
	"slices"

	"github.com/passlens/passlens/core/analysis"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/tensor"
)

// Value is what an operand or a result holds.
type Value = opspec.Value

// The limits that apply where Options give none.
const (
	DefaultMaxElements   = 1 << 27
	DefaultMaxIterations = 100_000
)

const (
	maxCallDepth = 200
	// SmallTurnsPerIteration relates the two limits on loops. The turns of lowered code take far less time.
	SmallTurnsPerIteration = 500
)

// Options set up a run. The zero Options are fine.
type Options struct {
	// Seed picks the numbers of random ops.
	Seed uint64
	// MaxElements is the memory budget: the most elements alive at once.
	MaxElements int64
	// MaxIterations is the most turns that one party may spend in one loop without a bound, over the whole run. Branches,
	// and the turns of loops without tensors, are small turns, which have one limit together.
	MaxIterations int
	// Poll is called often, with the number of ops that have run. An error from it ends the run, and is returned as it is.
	Poll func(ops int) error
	// Stored gives the first value of a variable that the program refers to by name. It may return nil.
	Stored func(name string, t *ir.Type) *tensor.Tensor
	// Recycler, if set, lends the buffers of tensors. Nothing that is shown an op's values may keep them then.
	Recycler *tensor.Recycler
	// Spoiled are the ops that find a glaring value in memory that was never written. The others find zero.
	Spoiled []ir.ID
	// FirstJunk picks the glaring value that comes first.
	FirstJunk int

	// OnlyTensorsHosted lets the ops that neither take nor give a tensor run without the host.
	OnlyTensorsHosted bool
	// After returns what is to be done whenever such an op has run, or nil.
	After func(op *ir.Op) func(*opspec.Call)
	// Watch is called before each op, from the one whose number is WatchFrom on. An error from it ends the run.
	Watch     func(Position) error
	WatchFrom int
}

// Record is something that a program printed or wrote to a log.
type Record struct {
	// Label is "print", or like "summary loss".
	Label  string
	Tensor *tensor.Tensor
	Op     ir.ID
}

// Run is the state that all threads of one execution share. Only one of them may run at a time.
type Run struct {
	Options
	// Reached tells by their IDs which ops have run.
	Reached []bool
	// Records are in the order in which they were made.
	Records []Record
	Space   *Space
	// Globals are the objects that ops keep under a name.
	Globals map[string]opspec.Object

	// Unwritten are the ops that read memory which was never written.
	Unwritten ir.Set[ir.ID]
	// Path is a hash of the blocks that ran, in their order.
	Path uint64
	// Ops counts the ops that have started, Blocks the blocks, and JunkReads the reads of what was never written.
	Ops, Blocks, JunkReads int
	// Failure is where an op has failed.
	Failure Position

	plans map[planKey]*plan
	slots map[*ir.Value]int32
	spare []*invocation
	turns map[turnKey]int
	draws map[string]uint64
	// due is the number of the op before which the next checkpoint comes, and polled that of the last poll.
	due, polled int
	smallTurns  int
	// recorded counts the elements of the records.
	recorded int64

	// computed is the call that was last found to be self-contained. If a region was left since the last step, left has
	// its results.
	computed *opspec.Call
	hasLeft  bool
	left     []Value
}

type turnKey struct {
	loop  *ir.Op
	party int
}

// Start returns the first thread of a run of the program under root.
func Start(root *ir.Op, options Options) Thread {
	options.MaxElements = cmp.Or(options.MaxElements, DefaultMaxElements)
	options.MaxIterations = cmp.Or(options.MaxIterations, DefaultMaxIterations)
	r := &Run{
		Options: options,
		Reached: make([]bool, root.Program().MaxOpID()+1),
		Space:   NewSpace(options.MaxElements),
		Globals: map[string]opspec.Object{},
		plans:   map[planKey]*plan{},
		slots:   map[*ir.Value]int32{},
		turns:   map[turnKey]int{},
		draws:   map[string]uint64{},
	}
	settings := &opspec.Settings{Math: tensor.Math{MaxElements: options.MaxElements, Poll: r.poll, Recycler: r.Recycler}}
	return Thread{Run: r, Symbols: analysis.SymbolsOf(root), Settings: settings}
}

// interruption is an error of the run's caller, which is no fault of the op that was running.
type interruption struct{ error }

func (i interruption) Unwrap() error { return i.error }

func (r *Run) poll() error {
	if r.Poll == nil {
		return nil
	}
	if err := r.Poll(r.Ops); err != nil {
		return interruption{err}
	}
	return nil
}

// ErrEndless is the cause of the error for a loop that passes its limit.
var ErrEndless = errors.New("looks like an endless loop")

func (r *Run) smallTurn() error {
	r.smallTurns++
	if limit := r.MaxIterations * SmallTurnsPerIteration; r.smallTurns > limit {
		return fmt.Errorf("%w: the program has not ended after %d branches", ErrEndless, limit)
	}
	return nil
}

// JunkKinds counts the glaring values. One is not enough, since a maximum or a comparison may hide it.
const JunkKinds = 3

var (
	junkFloats = [JunkKinds]float64{math.NaN(), math.Inf(1), math.Inf(-1)}
	junkInts   = [JunkKinds]int64{0x5bd1e995_5bd1e955, ^0x5bd1e995_5bd1e954, 1}
)

// Junk returns what an op finds in memory that was never written. Two runs that find different things there show whether
// it matters, at no cost to any other op.
func (t Thread) Junk(op *ir.Op, elem *ir.Type) Value {
	id := t.Blame(op).ID()
	t.Unwritten.Add(id)
	kind := (t.FirstJunk + t.JunkReads) % JunkKinds
	t.JunkReads++
	switch {
	case !slices.Contains(t.Spoiled, id):
		return Value{}
	case elem.IsFloat():
		return Float(elem, junkFloats[kind])
	}
	return Int(elem, junkInts[kind])
}

// JunkFor returns the source of junk for reads that an op is to answer for.
func (t Thread) JunkFor(op *ir.Op) JunkSource { return &site{thread: &t, op: op} }

// Draw returns a new seed. It depends on what is drawn and by whom, and not on the op, so every step draws alike.
func (t Thread) Draw(what string) uint64 {
	what = fmt.Sprint(what, t.Party)
	t.draws[what]++
	hash := fnv.New64a()
	_, _ = fmt.Fprint(hash, what, t.draws[what], t.Seed)
	return hash.Sum64()
}
