package dialect

import (
	"slices"

	"github.com/passlens/passlens/core/ir"
)

// Check says what is wrong with one op, as an error from [ir.Op.Errorf], or returns nil.
type Check func(v *Verifier, op *ir.Op) error

var checks = map[string][]Check{}

// RegisterChecks adds checks to an op. They run in order, before those of the ops inside it. A dialect's name stands for
// all of its ops.
func RegisterChecks(name string, list ...Check) { checks[name] = append(checks[name], list...) }

// Verifier holds what the checks of one run share.
type Verifier struct {
	symbols    map[*ir.Op]map[string]*ir.Op
	dominators map[*ir.Region]dominators
}

// Verify returns the first fault in op or inside it, as an *ir.Error, or nil.
func Verify(op *ir.Op) error {
	v := &Verifier{symbols: map[*ir.Op]map[string]*ir.Op{}, dominators: map[*ir.Region]dominators{}}
	return v.op(op)
}

func (v *Verifier) op(op *ir.Op) error {
	for i := range op.NumOperands() {
		if op.Operand(i) == nil || op.Operand(i).Block() == nil {
			return op.Errorf("uses a value that no longer exists, as operand #%d", i)
		}
	}
	for _, list := range [...][]Check{structuralChecks, checks[op.Dialect()], checks[op.Name()]} {
		for _, check := range list {
			if err := check(v, op); err != nil {
				return err
			}
		}
	}
	for _, region := range op.Regions() {
		for _, block := range region.Blocks() {
			if err := v.block(block); err != nil {
				return err
			}
		}
	}
	return v.dominance(op)
}

var structuralChecks = []Check{checkPlace, checkSegments, checkRegions, checkSymbolTable, checkSameTypes}

func (v *Verifier) block(block *ir.Block) error {
	for op := block.First(); op != nil; op = op.Next() {
		if err := v.op(op); err != nil {
			return err
		}
	}
	if last := block.Last(); needsTerminator(block) && last.Def().Known && !last.Has(ir.Terminator) {
		return last.Errorf("ends a block, but is not a terminator")
	}
	return nil
}

func needsTerminator(block *ir.Block) bool {
	parent := block.Parent()
	return len(block.Region().Blocks()) > 1 || parent.Def().Known && !parent.Has(ir.NoTerminator)
}

func checkPlace(_ *Verifier, op *ir.Op) error {
	if op.Next() != nil && (op.Has(ir.Terminator) || len(op.Successors()) > 0) {
		return op.Errorf("must be the last op of its block")
	}
	for _, successor := range op.Successors() {
		if successor.Region() != op.Block().Region() || successor.IsEntry() {
			return op.Errorf("must branch to a block of its own region, other than the first")
		}
	}
	return nil
}

func checkSegments(_ *Verifier, op *ir.Op) error {
	if !op.Has(ir.OperandSegments) {
		return nil
	}
	sizes, total := op.Attr(SegmentsAttr), int64(0)
	if sizes.Kind() != ir.DenseArrayAttr || slices.ContainsFunc(sizes.Ints(), func(size int64) bool { return size < 0 }) {
		return op.Errorf("needs the attribute '%s', an array<i32> of sizes", SegmentsAttr)
	}
	for _, size := range sizes.Ints() {
		total += size
	}
	if total != int64(op.NumOperands()) {
		return op.Errorf("has %d operands, but '%s' adds up to %d", op.NumOperands(), SegmentsAttr, total)
	}
	return nil
}

func checkRegions(_ *Verifier, op *ir.Op) error {
	for i, region := range op.Regions() {
		if len(region.Blocks()) > 1 && op.Has(ir.SingleBlock|ir.GraphRegions) {
			return op.Errorf("needs a single block in region #%d", i)
		}
		for _, block := range region.Blocks() {
			if block.Len() == 0 && needsTerminator(block) {
				return op.Errorf("has an empty block in region #%d; a block needs a terminator", i)
			}
		}
	}
	return nil
}

func checkSymbolTable(v *Verifier, op *ir.Op) error {
	if !op.Has(ir.SymbolTable) {
		return nil
	}
	for symbol := range op.Body().Ops() {
		if name := SymbolName(symbol); name != "" && v.table(op)[name] != symbol {
			return symbol.Errorf("defines @%s a second time", name)
		}
	}
	return nil
}

func checkSameTypes(_ *Verifier, op *ir.Op) error {
	if !op.Has(ir.SameType) || op.Dialect() != "arith" {
		return nil
	}
	for _, t := range op.OperandTypes() {
		if result := op.Result(0).Type(); t.Elem() != result.Elem() || !ir.CompatibleShapes(t, result) {
			return op.Errorf("needs operands and a result of one type, but has %s and %s", t, result)
		}
	}
	return nil
}

func (v *Verifier) table(owner *ir.Op) map[string]*ir.Op {
	table := v.symbols[owner]
	if table == nil {
		table = map[string]*ir.Op{}
		for symbol := range owner.Body().Ops() {
			if name := SymbolName(symbol); name != "" && table[name] == nil {
				table[name] = symbol
			}
		}
		v.symbols[owner] = table
	}
	return table
}

// Symbol returns the op that a reference means when seen from op, or nil.
func (v *Verifier) Symbol(from *ir.Op, reference *ir.Attr) *ir.Op {
	found := v.table(SymbolTableOf(from))[reference.Str()]
	for _, nested := range reference.Elems() {
		if found != nil {
			found = v.table(found)[nested.Str()]
		}
	}
	return found
}
