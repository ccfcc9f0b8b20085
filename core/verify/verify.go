// Package verify checks that IR is valid: its structure, dominance and symbols, and each op against its spec.
package verify

import (
	"github.com/passlens/passlens/core/analysis"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

// verifier holds what the checks of one run share.
type verifier struct {
	symbols    map[*ir.Op]map[string]*ir.Op
	dominators map[*ir.Region]analysis.Dominators
	// allowsStrangers lets an op pass that its dialect does not have.
	allowsStrangers bool
	renewsUses      bool
	// lookups counts the symbols that checks have asked for.
	lookups int
	// foundMisfit says that one of them, for the op at hand, does not fit its spec.
	foundMisfit bool
	// precedents has some valid ops of each name.
	precedents map[*ir.OpDef][]*ir.Op
}

// Op returns the first fault in op or inside it, as an *ir.Error, or nil.
func Op(op *ir.Op) error { return newVerifier(false).op(op) }

// Program is Op for a whole program. One from a dump may be of a newer compiler, so an op that Passlens lacks is no
// fault there.
func Program(program *ir.Program) error { return newVerifier(isDumped(program)).op(program.Root()) }

// Changed is Program and [ir.Program.ResetUseOrder] in one walk, since the time of each goes into reaching the ops.
func Changed(program *ir.Program) error {
	v := newVerifier(isDumped(program))
	v.renewsUses = true
	return v.op(program.Root())
}

func isDumped(program *ir.Program) bool { return program.Trailer != nil && program.Trailer.Dumped }

func newVerifier(allowsStrangers bool) *verifier {
	return &verifier{
		symbols:         map[*ir.Op]map[string]*ir.Op{},
		dominators:      map[*ir.Region]analysis.Dominators{},
		precedents:      map[*ir.OpDef][]*ir.Op{},
		allowsStrangers: allowsStrangers,
	}
}

func (v *verifier) op(op *ir.Op) error {
	if err := checkOperandsExist(op); err != nil {
		return err
	}
	if !op.IsChecked() {
		lookups := v.lookups
		if err := v.whole(op); err != nil {
			return err
		}
		if v.lookups == lookups && op.Has(ir.IsolatedFromAbove) && op.NumOperands() == 0 {
			op.MarkChecked()
		}
	}
	if v.renewsUses {
		op.RenewUses()
	}
	return v.dominance(op)
}

func checkOperandsExist(op *ir.Op) error {
	for i := range op.NumOperands() {
		if operand := op.Operand(i); operand == nil || operand.Block() == nil {
			return op.Errorf("uses a value that no longer exists, as operand #%d", i)
		}
	}
	return nil
}

func (v *verifier) whole(op *ir.Op) error {
	if err := v.alone(op); err != nil {
		return err
	}
	for _, region := range op.Regions() {
		for _, block := range region.Blocks() {
			if err := v.block(block); err != nil {
				return err
			}
		}
	}
	return nil
}

// alone checks an op without those inside it.
func (v *verifier) alone(op *ir.Op) error {
	if !v.allowsStrangers {
		if err := opspec.Stranger(op); err != nil {
			return err
		}
	}
	if err := checkPlace(op); err != nil {
		return err
	}
	if err := checkRegions(op); err != nil {
		return err
	}
	if err := v.conformsOrIsExcused(op); err != nil {
		return err
	}
	return v.checkSymbolTable(op)
}

func (v *verifier) block(block *ir.Block) error {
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
	return block.Region().Branches() || parent.Def().Known && !parent.Has(ir.NoTerminator)
}

func checkPlace(op *ir.Op) error {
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

func checkRegions(op *ir.Op) error {
	for i, region := range op.Regions() {
		if region.Branches() && op.Has(ir.SingleBlock|ir.GraphRegions) {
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

func (v *verifier) checkSymbolTable(op *ir.Op) error {
	if !op.Has(ir.SymbolTable) {
		return nil
	}
	for symbol := range op.Body().Ops() {
		if name := ir.SymbolName(symbol); name != "" && v.table(op)[name] != symbol {
			return symbol.Errorf("defines @%s a second time", name)
		}
	}
	return nil
}

func (v *verifier) table(owner *ir.Op) map[string]*ir.Op {
	table := v.symbols[owner]
	if table == nil {
		table = map[string]*ir.Op{}
		for symbol := range owner.Body().Ops() {
			if name := ir.SymbolName(symbol); name != "" && table[name] == nil {
				table[name] = symbol
			}
		}
		v.symbols[owner] = table
	}
	return table
}

// Symbol returns the op that a reference means when seen from op, or nil.
func (v *verifier) Symbol(from *ir.Op, reference *ir.Attr) *ir.Op {
	v.lookups++
	found := v.table(ir.SymbolTableOf(from))[reference.Str()]
	for _, nested := range reference.Elems() {
		if found != nil {
			found = v.table(found)[nested.Str()]
		}
	}
	v.foundMisfit = v.foundMisfit || isMisfit(found)
	return found
}
