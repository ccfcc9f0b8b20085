package editing

import (
	"errors"
	"slices"

	"github.com/passlens/passlens/core/analysis"
	"github.com/passlens/passlens/core/dialect/executor"
	"github.com/passlens/passlens/core/dialect/funcs"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/syntax"
)

// CopyHeading starts the text of copied ops. web/browser tells a paste by it.
const CopyHeading = "// Ops copied in Passlens\n"

// Copy returns some ops, with their constants, as the body of a function. Its arguments stand for the other values
// that they use, which it returns too.
func Copy(ops []*ir.Op) (text string, outside []*ir.Value, err error) {
	const maxBytes = 1 << 20
	ops = outermost(ops)
	if len(ops) == 0 {
		return "", nil, errors.New("a module, and the op that ends a block, cannot be copied")
	}
	module := newOp(ir.ModuleName, nil, nil)
	holder := funcs.New(ir.AtEnd(module.AddRegion().AddBlock()), "copied", nil, nil)
	body, copies := holder.Region(0).AddBlock(), ir.Mapping{}
	for _, drawn := range ops {
		op := drawn
		if inner := executor.Wrapped(drawn); inner != nil {
			op = inner
		}
		for _, v := range needs(op) {
			switch {
			case copies[v] != nil:
			case v.Def().Has(ir.ConstantLike) && !IsHole(v):
				body.Append(v.Def().Clone(copies))
			default:
				copies[v], outside = body.AddArg(v.Type()), append(outside, v)
			}
		}
		body.Append(op.Clone(copies))
		copies.Set(drawn.Results()[:op.NumResults()], body.Last().Results())
	}
	body.Append(newOp(funcs.Return, nil, nil))
	funcs.SyncType(holder)
	text = CopyHeading + syntax.Print(ir.NewProgram(module).Root(), syntax.Options{Generic: true})
	if len(text) > maxBytes {
		return "", nil, errors.New("those ops are more than a megabyte of text, which is too much to copy")
	}
	return text, outside, nil
}

// Paste adds the ops of a text that Copy gave. Each value from outside that is nil or out of reach becomes a hole.
func (e *Editor) Paste(spot Spot, text string, outside []*ir.Value) error {
	program, err := syntax.Parse(text)
	if err != nil {
		return err
	}
	holder := program.Root().Body().First()
	if !holder.Is(funcs.Func) || holder.Body() == nil || holder.Body().Len() < 2 {
		return errors.New("that is no text of copied ops")
	}
	copies := ir.Mapping{}
	var operands []Operand
	for i, argument := range holder.Body().Args() {
		copies[argument] = ir.Placeholder(argument.Type())
		operands = append(operands, Operand{})
		if i < len(outside) && outside[i] != nil && isVisible(outside[i], spot.Block) {
			operands[i].Value = outside[i]
		}
	}
	spot = behindOperands(spot, operands)
	for _, copied := range holder.Body().WithoutTerminator() {
		op := copied.Clone(copies)
		forget(op)
		e.Made = append(e.Made, op)
		switch module := ir.SymbolTableOf(spot.Block.Parent()); {
		case op.HasAttr(ir.SymbolNameAttr) && module != nil:
			analysis.SymbolsOf(module).Insert(op)
		case spot.Block.Parent().Has(ir.SymbolTable):
			return errors.New("ops go inside a function; add one, or select one")
		default:
			spot.After = spot.put(op)
			copies.Set(copied.Results(), spot.After.Results())
		}
	}
	for i, argument := range holder.Body().Args() {
		if err := e.reconnect(copies[argument], operands[i].Value); err != nil {
			return err
		}
	}
	// A constant that is drawn as a chip is not what the user has pasted.
	e.Made = slices.DeleteFunc(e.Made, func(op *ir.Op) bool { return op.Has(ir.ConstantLike) && !op.Unused() })
	return nil
}

func isVisible(v *ir.Value, block *ir.Block) bool {
	inReach := v.Block() == block || v.Block().Ancestor(block.Parent()) != nil && !v.Def().Contains(block.Parent())
	return inReach && !IsHole(v) && entryAround(v.Block()) == entryAround(block)
}

func (e *Editor) reconnect(placeholder, v *ir.Value) error {
	if v == nil {
		e.disconnect(placeholder)
	}
	for _, use := range placeholder.Uses() {
		if err := e.Connect(use.Op, use.Index, v); err != nil {
			return err
		}
	}
	return nil
}
