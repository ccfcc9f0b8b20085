// Package move has the ways in which several passes gather ops into regions and functions.
package move

import (
	"slices"

	"github.com/passlens/passlens/core/dialect/device"
	"github.com/passlens/passlens/core/dialect/funcs"
	"github.com/passlens/passlens/core/ir"
)

// Escaping returns the results of ops, all of one block, that something else uses.
func Escaping(ops []*ir.Op) (values []*ir.Value) {
	var members ir.Set[*ir.Op]
	members.AddAll(ops...)
	for _, op := range ops {
		for _, result := range op.Results() {
			if result.AnyUse(func(use ir.Use) bool { return !members.Has(op.Block().Ancestor(use.Op)) }) {
				values = append(values, result)
			}
		}
	}
	return values
}

// IntoDeviceOp builds a launch or cluster, and moves ops into it. What others use of theirs comes out as its results.
func IntoDeviceOp(b ir.Builder, name string, ops []*ir.Op, attrs ...ir.NamedAttr) *ir.Op {
	escaping := Escaping(ops)
	wrapper := b.Op(name, nil, ir.TypesOf(escaping), attrs...)
	body := wrapper.AddRegion().AddBlock()
	for _, op := range ops {
		body.Append(op)
	}
	for i, value := range escaping {
		value.ReplaceUsesIf(wrapper.Result(i), func(use ir.Use) bool { return !wrapper.Contains(use.Op) })
	}
	device.EndWith(body, escaping...)
	return wrapper
}

// Outline moves the block of a region into a new private function, which is in no symbol table yet. Its arguments are
// those of the block, and then one for each captured value.
func Outline(b ir.Builder, name string, region *ir.Region, captured []*ir.Value) *ir.Op {
	fn := funcs.New(b, name, nil, nil)
	ir.SetPrivate(fn)
	fn.Region(0).TakeBlocks(region)
	body, mapping := fn.Body(), ir.Mapping{}
	for _, value := range captured {
		mapping[value] = body.AddArg(value.Type())
	}
	Remap(fn.Region(0), mapping)
	Retie(body, funcs.Return)
	funcs.SyncType(fn)
	return fn
}

// Remap makes the ops in a region use what the mapping has for their operands.
func Remap(region *ir.Region, mapping ir.Mapping) {
	for op := range region.Walk() {
		for i := range op.NumOperands() {
			if mapped := mapping[op.Operand(i)]; mapped != nil {
				op.SetOperand(i, mapped)
			}
		}
	}
}

// Retie replaces a block's terminator by one of another name.
func Retie(block *ir.Block, name string) {
	end := block.Last()
	ir.Before(end).Op(name, end.Operands(), nil)
	end.Erase()
}

// Inputs returns the values that op and the ops inside it take from outside it.
func Inputs(op *ir.Op) []*ir.Value {
	if len(op.Regions()) == 0 {
		return op.Operands()
	}
	return append(op.Operands(), ir.Captures(op.Regions()...)...)
}

// UsersIn returns the ops of a block that use op's results, themselves or through ops inside them.
func UsersIn(block *ir.Block, op *ir.Op) (users []*ir.Op) {
	for _, user := range op.Users() {
		if ancestor := block.Ancestor(user); ancestor != nil {
			users = append(users, ancestor)
		}
	}
	return users
}

// Export returns the result as which a launch or cluster gives a value of its body, and adds one if there is none.
func Export(wrapper *ir.Op, value *ir.Value) *ir.Value {
	end := wrapper.Body().Last()
	if at := slices.Index(end.Operands(), value); at >= 0 {
		return wrapper.Result(at)
	}
	end.AddOperands(value)
	return wrapper.AddResult(value.Type())
}
