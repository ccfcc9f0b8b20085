package llvm

import (
	"errors"
	"fmt"

	"github.com/passlens/passlens/core/analysis"
	"github.com/passlens/passlens/core/interp"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/tensor"
)

// linker gives the globals and functions of one run their addresses, each when it is first needed.
type linker struct {
	tables    map[*ir.Op]*analysis.Symbols
	addresses map[*ir.Op]uint64
	functions map[uint64]*ir.Op
}

func (*linker) Type() *ir.Type { return ir.None }

func newLinker() opspec.Object {
	return &linker{map[*ir.Op]*analysis.Symbols{}, map[*ir.Op]uint64{}, map[uint64]*ir.Op{}}
}

func linkerOf(c *opspec.Call) *linker { return c.Machine.Global("llvm linker", newLinker).(*linker) }

func (l *linker) symbols(user *ir.Op) *analysis.Symbols {
	module := ir.SymbolTableOf(user)
	if l.tables[module] == nil {
		l.tables[module] = analysis.SymbolsOf(module)
	}
	return l.tables[module]
}

func (l *linker) addressOf(c *opspec.Call, symbol *ir.Op) (uint64, error) {
	address, isPlaced := l.addresses[symbol]
	switch {
	case isPlaced:
		return address, nil
	case symbol == nil || !symbol.Def().Known:
		return 0, tensor.Unsupported("refers to a symbol that is not known")
	case symbol.Is(globalName):
		return l.placeGlobal(c, symbol)
	case symbol.Is(aliasName):
		l.addresses[symbol] = 0 // which ends a cycle of aliases
		target, err := runInitializer(c, symbol)
		l.addresses[symbol] = target.Bits
		return target.Bits, err
	}
	code, err := interp.SpaceOf(c).Allocate(interp.ReadOnly, 0)
	if err != nil {
		return 0, err
	}
	l.addresses[symbol], l.functions[code.Address()] = code.Address(), symbol
	return code.Address(), nil
}

func (l *linker) placeGlobal(c *opspec.Call, global *ir.Op) (uint64, error) {
	shape, err := layoutOf(global.Attr(globalTypeAttr).Type())
	if err != nil {
		return 0, err
	}
	memory, err := interp.SpaceOf(c).Allocate(interp.Static, shape.size)
	if err != nil {
		return 0, err
	}
	l.addresses[global] = memory.Address() // before its first value, which may point to it
	if err := initialize(c, global, shape, memory); err != nil {
		return 0, err
	}
	if global.HasAttr("constant") {
		memory.Protect()
	}
	return memory.Address(), nil
}

func initialize(c *opspec.Call, global *ir.Op, shape *layout, memory *interp.Memory) error {
	initial := global.Attr(valueAttr)
	var first value
	var err error
	switch {
	case initial == nil && global.Body() == nil && wordOf(global, linkage.attr) == "external":
		return tensor.Unsupported(fmt.Sprintf("refers to @%s, which has no value here", ir.SymbolName(global)))
	case initial == nil && isUndefined(global.Body()):
		return nil
	case initial == nil:
		first, err = runInitializer(c, global)
	case initial.Kind() == ir.DenseAttr && !rowType(shape.typ).IsVector():
		return storeNumbers(memory, initial, shape)
	default:
		first, err = constantOf(initial, shape.typ)
	}
	if err != nil {
		return err
	}
	return shape.storeAt(memory, 0, first)
}

// isUndefined reports whether the region of a global leaves its memory unwritten.
func isUndefined(body *ir.Block) bool {
	return body == nil || body.Len() == 2 && body.First().Is("llvm.mlir.undef")
}

// storeNumbers fills nested arrays of scalars, which may be weights and too many to hold as a value.
func storeNumbers(memory *interp.Memory, numbers *ir.Attr, whole *layout) error {
	each := whole
	for isArray(each.typ) {
		each = each.members[0]
	}
	if each.element == nil || numberCount(numbers) != whole.size/each.size {
		return errConstant(whole.typ)
	}
	for i := range numberCount(numbers) {
		if err := memory.Store(i*each.size, each.element, numberAt(numbers, i, each.element.Type)); err != nil {
			return err
		}
	}
	return nil
}

func runInitializer(c *opspec.Call, global *ir.Op) (value, error) {
	results, err := c.Machine.Region(global.Region(0), nil)
	if err != nil {
		return value{}, err
	}
	if len(results) != 1 {
		return value{}, errors.New("refers to a global whose region gives no value")
	}
	return results[0], nil
}
