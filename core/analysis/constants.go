package analysis

import (
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

// Level is how much is known of a value. It only ever rises.
type Level uint8

// A value is Unknown until something that can run has given it, and Varying once two runs may differ in it.
const (
	Unknown Level = iota
	Constant
	Varying
)

// Lattice is what constant propagation knows of one value.
type Lattice struct {
	Level Level
	// Value is the constant, and Dialect that of the op which gave it first.
	Value   *ir.Attr
	Dialect string
}

var varying = Lattice{Level: Varying}

// Finding is one step of the solver: a value's lattice has risen, or else a block has become reachable.
type Finding struct {
	Value   *ir.Value
	Lattice Lattice
	Block   *ir.Block
	// Cause is the op that computed the value, or the branch, call, terminator or op with regions that led to it or to
	// the block.
	Cause *ir.Op
}

// Constants is the result of sparse conditional constant propagation.
type Constants struct {
	// places leads from the ID of a value to its entry in known. The first entry is for those of which nothing is.
	places  ir.Table
	known   []knowledge
	reached ir.Table
}

type knowledge struct {
	Lattice
	// cause is the op that made the value vary.
	cause *ir.Op
}

// Of returns what is known of a value.
func (c *Constants) Of(v *ir.Value) Lattice { return c.known[c.places.Get(v.ID())].Lattice }

// Reaches reports whether a block may run.
func (c *Constants) Reaches(block *ir.Block) bool {
	return block != nil && c.reached.Get(block.ID()) > 0
}

// WhyVaries returns the cause of the finding that a value varies, or nil.
func (c *Constants) WhyVaries(v *ir.Value) *ir.Op { return c.known[c.places.Get(v.ID())].cause }

func (c *Constants) learn(v *ir.Value, news knowledge) {
	if at := c.places.Get(v.ID()); at > 0 {
		c.known[at] = news
		return
	}
	c.places.Set(v.ID(), len(c.known))
	c.known = append(c.known, news)
}

type solver struct {
	Constants
	observe func(Finding)
	calls   *callGraph
	queue   []*ir.Op
	waiting ir.Table
	// watchers are the ops that fold to a value which is none of their operands.
	watchers map[*ir.Value]*ir.Set[*ir.Op]
}

// PropagateConstants finds the values inside root that are the same in every run, and the blocks that can run. It
// starts from the hope that nothing runs, and goes through branches, regions and calls. It changes nothing. The
// observer, which may be nil, is told each finding in order.
func PropagateConstants(root *ir.Op, observe func(Finding)) *Constants {
	s := &solver{
		Constants: Constants{known: make([]knowledge, 1)},
		observe:   observe, calls: callGraphOf(root),
		watchers: map[*ir.Value]*ir.Set[*ir.Op]{},
	}
	s.enterAll(root)
	for len(s.queue) > 0 {
		op := s.queue[0]
		s.queue = s.queue[1:]
		s.waiting.Set(op.ID(), 0)
		s.visit(op)
	}
	return &s.Constants
}

func (s *solver) enqueue(op *ir.Op) {
	if s.waiting.Get(op.ID()) == 0 && s.Reaches(op.Block()) {
		s.waiting.Set(op.ID(), 1)
		s.queue = append(s.queue, op)
	}
}

func (s *solver) reach(block *ir.Block, cause *ir.Op) {
	if s.Reaches(block) {
		return
	}
	s.reached.Set(block.ID(), 1)
	if s.observe != nil {
		s.observe(Finding{Block: block, Cause: cause})
	}
	for op := range block.Ops() {
		s.enqueue(op)
	}
}

// join raises the lattice of a value so that it covers another.
func (s *solver) join(v *ir.Value, other Lattice, cause *ir.Op) {
	old := s.Of(v)
	if other.Level == Unknown || old.Level == Varying || other.Level == Constant && old.Value == other.Value {
		return
	}
	news := knowledge{Lattice: other}
	if old.Level == Constant || other.Level == Varying {
		news = knowledge{varying, cause}
	}
	s.learn(v, news)
	if s.observe != nil {
		s.observe(Finding{Value: v, Lattice: news.Lattice, Cause: cause})
	}
	for use := range v.EachUse {
		s.enqueue(use.Op)
	}
	if watchers := s.watchers[v]; watchers != nil {
		for _, watcher := range watchers.Items() {
			s.enqueue(watcher)
		}
	}
}

// hand gives some values to the last of the receivers. The others vary.
func (s *solver) hand(values, receivers []*ir.Value, cause *ir.Op) {
	first := len(receivers) - len(values)
	for i, receiver := range receivers {
		if first >= 0 && i >= first && values[i-first].Type() == receiver.Type() {
			s.join(receiver, s.Of(values[i-first]), cause)
		} else {
			s.join(receiver, varying, cause)
		}
	}
}

// operands returns the constants of op's operands. It is false while one of them is unknown.
func (s *solver) operands(op *ir.Op) ([]*ir.Attr, bool) {
	constants := make([]*ir.Attr, op.NumOperands())
	for i := range constants {
		lattice := s.Of(op.Operand(i))
		if lattice.Level == Unknown {
			return nil, false
		}
		constants[i] = lattice.Value
	}
	return constants, true
}

func (s *solver) visit(op *ir.Op) {
	if s.followCalls(op) {
		return
	}
	constants, isReady := s.operands(op)
	switch {
	case !isReady:
	case opspec.Of(op).Flow != nil:
		s.jump(op, op, constants)
	case len(op.Regions()) > 0:
		s.enterAll(op)
		s.hand(nil, op.Results(), op)
	case op.NumResults() > 0:
		s.fold(op, constants)
	}
	switch {
	case !isReady || op.Next() != nil:
	case len(op.Successors()) > 0:
		s.branch(op, constants)
	case opspec.Of(op.Parent()).Flow != nil:
		s.jump(op.Parent(), op, constants)
	}
}

func (s *solver) fold(op *ir.Op, constants []*ir.Attr) {
	if value := opspec.Constant(op.Result(0)); value != nil {
		s.join(op.Result(0), Lattice{Constant, value, op.Dialect()}, op)
		return
	}
	results, _ := opspec.Foresee(op, constants)
	if len(results) == 0 || results[0].Change != nil {
		s.hand(nil, op.Results(), op)
		return
	}
	for i, result := range results {
		if result.Attr != nil {
			s.join(op.Result(i), Lattice{Constant, result.Attr, op.Dialect()}, op)
			continue
		}
		if s.Of(result.Value).Level != Varying {
			s.watch(result.Value, op)
		}
		s.join(op.Result(i), s.Of(result.Value), op)
	}
}

func (s *solver) watch(v *ir.Value, watcher *ir.Op) {
	if s.watchers[v] == nil {
		s.watchers[v] = &ir.Set[*ir.Op]{}
	}
	s.watchers[v].Add(watcher)
}

func (s *solver) enter(block *ir.Block, values []*ir.Value, cause *ir.Op) {
	if block != nil {
		s.reach(block, cause)
		s.hand(values, block.Args(), cause)
	}
}

func (s *solver) enterAll(op *ir.Op) {
	for _, region := range op.Regions() {
		s.enter(region.Entry(), nil, op)
	}
}

func (s *solver) jump(op, from *ir.Op, constants []*ir.Attr) {
	for _, jump := range opspec.Of(op).Flow(op, from, constants) {
		if jump.To == nil {
			s.hand(jump.Values, op.Results(), from)
		} else {
			s.enter(jump.To.Entry(), jump.Values, from)
		}
	}
}

func (s *solver) branch(op *ir.Op, constants []*ir.Attr) {
	passes := opspec.Of(op).Passes
	var taken *ir.Block
	if passes != nil && passes.Taken != nil && constants[0].Kind() == ir.IntAttr {
		taken = op.Successors()[passes.Taken(op, constants[0])]
	}
	// As in MLIR, all edges to the block that is taken count as taken.
	for i, successor := range op.Successors() {
		if passes == nil {
			s.enter(successor, nil, op)
		} else if taken == nil || taken == successor {
			s.enter(successor, opspec.Passed(op, i), op)
		}
	}
}
