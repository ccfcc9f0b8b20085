package rewrite

import (
	"slices"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

// Config tunes the driver. The zero Config is MLIR's default: bottom-up, ten rounds, with folding.
type Config struct {
	TopDown bool
	// MaxRounds is the number of sweeps over all ops; 0 means ten, and a negative number no limit.
	MaxRounds int
	// MaxRewrites, if positive, ends a round after that many patterns have been applied.
	MaxRewrites int
	// KeepRegions leaves unused block arguments alone.
	KeepRegions bool
	// MergeBlocks also makes one of the blocks that do the same.
	MergeBlocks bool
}

// rewritesPerOp bounds one round, so that patterns that undo each other end in an error and not in a frozen page.
const rewritesPerOp = 1000

// Greedily removes dead ops, folds, and applies patterns inside root, in the order of MLIR's greedy driver, until nothing
// changes or the rounds are used up. It reports whether it came to rest.
func Greedily(trace *Trace, root *ir.Op, patterns *Patterns, config Config) (converged bool, err error) {
	if config.MaxRounds == 0 {
		config.MaxRounds = 10
	}
	d := &driver{trace: trace, root: root, patterns: patterns, config: config}
	defer root.Program().Listen(d.notice)()
	for round := 0; round != config.MaxRounds; round++ {
		hasBlocks := d.fill()
		// As in MLIR, these go first, whatever the config says: their branches would keep blocks from being joined.
		before := root.Program().Changes()
		if hasBlocks {
			removeAllUnreachable(trace, root)
		}
		pruned := root.Program().Changes() != before
		changed, err := d.drain()
		if err != nil {
			return false, err
		}
		if !config.KeepRegions && simplifyRegions(trace, root, config.MergeBlocks) {
			changed = true
		}
		if !changed && !pruned {
			return true, nil
		}
	}
	if !config.KeepRegions {
		removeDeadOps(trace, root) // A further round would have found them.
	}
	return false, nil
}

// Apply is Greedily with the default Config, for passes that do not mind whether it comes to rest.
func Apply(trace *Trace, root *ir.Op, patterns *Patterns) error {
	_, err := Greedily(trace, root, patterns, Config{})
	return err
}

// Once removes op if it is dead, or else folds it, or else applies a pattern to it. It reports whether it did any of that.
func Once(trace *Trace, op *ir.Op, patterns *Patterns) (bool, error) {
	if removeOrFold(trace, op) {
		return true, nil
	}
	return patterns.Try(trace, op)
}

func removeOrFold(trace *Trace, op *ir.Op) bool {
	if !opspec.IsDead(op) {
		return Fold(trace, op)
	}
	trace.Rewrite("remove dead op", op)
	op.Erase()
	return true
}

type driver struct {
	trace    *Trace
	root     *ir.Op
	patterns *Patterns
	config   Config
	worklist []*ir.Op // taken from the end; an erased op leaves nil
}

// isWaiting needs no table, since an op's scratch number is its place in the worklist if it is there.
func (d *driver) isWaiting(op *ir.Op) bool {
	return int(op.Scratch) < len(d.worklist) && d.worklist[op.Scratch] == op
}

func (d *driver) push(op *ir.Op) {
	if !d.isWaiting(op) {
		op.Scratch = uint32(len(d.worklist))
		d.worklist = append(d.worklist, op)
	}
}

// add queues op and the ops around it, since their patterns may look inside.
func (d *driver) add(op *ir.Op) {
	if op.Erased() || !d.root.Contains(op) {
		return
	}
	for ; op != d.root; op = op.Parent() {
		d.push(op)
	}
}

func (d *driver) notice(event ir.Event) {
	switch op := event.Op; event.Kind {
	case ir.Inserted:
		for inner := range op.Walk() {
			d.add(inner)
		}
	case ir.Moved, ir.Modified:
		d.add(op)
	case ir.Erased:
		for i := range op.NumOperands() {
			if operand := op.Operand(i); operand.Def() != nil && hasAtMostOneOtherUser(operand, op) {
				d.add(operand.Def())
			}
		}
		if d.isWaiting(op) {
			d.worklist[op.Scratch] = nil
		}
	}
}

// hasAtMostOneOtherUser finds the values that an erasure may leave dead, or open to patterns that want a single use.
func hasAtMostOneOtherUser(value *ir.Value, user *ir.Op) bool {
	var other *ir.Op
	return !value.AnyUse(func(use ir.Use) bool {
		if other == nil && use.Op != user {
			other = use.Op
		}
		return use.Op != user && use.Op != other
	})
}

// fill reports whether some region has several blocks.
func (d *driver) fill() (hasBlocks bool) {
	d.worklist = d.worklist[:0]
	walk, constants := d.root.WalkPost(), constantPool{}
	if d.config.TopDown {
		walk = d.root.Walk()
	}
	for op := range walk {
		hasBlocks = hasBlocks || slices.ContainsFunc(op.Regions(), (*ir.Region).Branches)
		if op != d.root && (!opspec.IsConstant(op) || constants.adopt(d.trace, op)) {
			d.add(op)
		}
	}
	if d.config.TopDown {
		slices.Reverse(d.worklist)
		for at, op := range d.worklist {
			if op != nil {
				op.Scratch = uint32(at)
			}
		}
	}
	return hasBlocks
}

func (d *driver) drain() (changed bool, err error) {
	budget, applied := rewritesPerOp*(len(d.worklist)+10), 0
	for len(d.worklist) > 0 && (d.config.MaxRewrites <= 0 || applied < d.config.MaxRewrites) {
		op := d.worklist[len(d.worklist)-1]
		if d.worklist = d.worklist[:len(d.worklist)-1]; op == nil {
			continue
		}
		if budget--; budget < 0 {
			return changed, op.Errorf("is rewritten without end; two patterns seem to undo each other")
		}
		if removeOrFold(d.trace, op) {
			changed = true
			continue
		}
		matched, err := d.patterns.Try(d.trace, op)
		if err != nil {
			return changed, err
		}
		if matched {
			changed, applied = true, applied+1
		}
	}
	return changed, nil
}
