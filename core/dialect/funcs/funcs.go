// Package funcs is MLIR's func dialect, with the helpers that keep a function's type and attributes in step with its body.
package funcs

import (
	"slices"

	"github.com/passlens/passlens/core/ir"
)

// The ops.
const (
	Func   = "func.func"
	Return = "func.return"
	Call   = "func.call"
)

const (
	typeAttr        = "function_type"
	argAttrsAttr    = "arg_attrs"
	resultAttrsAttr = "res_attrs"
)

// New builds a public function that has a region, but no block yet.
func New(b ir.Builder, name string, inputs, results []*ir.Type) *ir.Op {
	fn := b.Op(Func, nil, nil, ir.Named(ir.SymbolNameAttr, ir.String(name)), ir.Named(typeAttr, ir.OfType(ir.Function(inputs, results))))
	fn.AddRegion()
	return fn
}

// In returns the functions directly inside module.
func In(module *ir.Op) []*ir.Op {
	return slices.DeleteFunc(module.Body().OpList(), func(op *ir.Op) bool { return !op.Is(Func) })
}

// Name returns the function's name.
func Name(fn *ir.Op) string { return ir.SymbolName(fn) }

// Ref returns a reference to the function.
func Ref(fn *ir.Op) *ir.Attr { return ir.Symbol(Name(fn)) }

// Type returns the declared type.
func Type(fn *ir.Op) *ir.Type { return fn.Attr(typeAttr).Type() }

// SetType declares another type.
func SetType(fn *ir.Op, inputs, results []*ir.Type) {
	fn.SetAttr(typeAttr, ir.OfType(ir.Function(inputs, results)))
	setEach(fn, argAttrsAttr, each(fn, argAttrsAttr, len(inputs)))
	setEach(fn, resultAttrsAttr, each(fn, resultAttrsAttr, len(results)))
}

// SyncType declares the type that the body's arguments and its return have.
func SyncType(fn *ir.Op) {
	results := Type(fn).Results()
	for _, block := range fn.Region(0).Blocks() {
		if block.Last().Is(Return) {
			results = block.Last().OperandTypes()
		}
	}
	SetType(fn, ir.TypesOf(fn.Body().Args()), results)
}

// ArgAttrs returns the attributes of argument i.
func ArgAttrs(fn *ir.Op, i int) ir.Attrs { return fn.Attr(argAttrsAttr).At(i).Entries() }

// ResultAttrs returns the attributes of result i.
func ResultAttrs(fn *ir.Op, i int) ir.Attrs { return fn.Attr(resultAttrsAttr).At(i).Entries() }

// UpdateArgAttrs gives each argument the attributes that update returns for it.
func UpdateArgAttrs(fn *ir.Op, update func(i int, attrs ir.Attrs) ir.Attrs) {
	updateEach(fn, argAttrsAttr, len(Type(fn).Inputs()), update)
}

// UpdateResultAttrs gives each result the attributes that update returns for it.
func UpdateResultAttrs(fn *ir.Op, update func(i int, attrs ir.Attrs) ir.Attrs) {
	updateEach(fn, resultAttrsAttr, len(Type(fn).Results()), update)
}

// EraseArgs removes the unused arguments that drop picks by index, from the body, the type and the attributes.
func EraseArgs(fn *ir.Op, drop func(i int) bool) {
	dropped := picks(len(Type(fn).Inputs()), drop)
	attrs := without(each(fn, argAttrsAttr, len(dropped)), dropped)
	fn.Body().EraseArgs(func(i int) bool { return dropped[i] })
	SetType(fn, without(Type(fn).Inputs(), dropped), Type(fn).Results())
	setEach(fn, argAttrsAttr, attrs)
}

// EraseResults removes the results that drop picks by index, from each return, the type and the attributes.
func EraseResults(fn *ir.Op, drop func(i int) bool) {
	dropped := picks(len(Type(fn).Results()), drop)
	attrs := without(each(fn, resultAttrsAttr, len(dropped)), dropped)
	for _, block := range fn.Region(0).Blocks() {
		if block.Last().Is(Return) {
			block.Last().EraseOperands(func(i int) bool { return dropped[i] })
		}
	}
	SetType(fn, Type(fn).Inputs(), without(Type(fn).Results(), dropped))
	setEach(fn, resultAttrsAttr, attrs)
}

func picks(count int, pick func(int) bool) []bool {
	picked := make([]bool, count)
	for i := range picked {
		picked[i] = pick(i)
	}
	return picked
}

func without[T any](items []T, dropped []bool) (kept []T) {
	for i, item := range items {
		if !dropped[i] {
			kept = append(kept, item)
		}
	}
	return kept
}

func each(fn *ir.Op, name string, count int) []ir.Attrs {
	list, array := make([]ir.Attrs, count), fn.Attr(name)
	for i := range list {
		list[i] = array.At(i).Entries()
	}
	return list
}

func updateEach(fn *ir.Op, name string, count int, update func(int, ir.Attrs) ir.Attrs) {
	list := each(fn, name, count)
	for i := range list {
		list[i] = update(i, list[i])
	}
	setEach(fn, name, list)
}

func setEach(fn *ir.Op, name string, list []ir.Attrs) { fn.SetAttr(name, dictArray(list)) }

// dictArray returns nil if every dictionary is empty.
func dictArray(list []ir.Attrs) *ir.Attr {
	if !slices.ContainsFunc(list, func(attrs ir.Attrs) bool { return len(attrs) > 0 }) {
		return nil
	}
	return ir.Array(ir.Map(list, func(attrs ir.Attrs) *ir.Attr { return ir.Dict(attrs...) })...)
}
