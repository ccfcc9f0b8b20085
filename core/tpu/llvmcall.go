package tpu

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/passlens/passlens/core/dialect/llvm"
	"github.com/passlens/passlens/core/dialect/native"
	"github.com/passlens/passlens/core/interp"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/tensor"
)

// wrapperPrefix starts the name of a function that only lets C call another one.
const wrapperPrefix = "_mlir_ciface_"

// callWith runs a function that has a type, or had it before it became an llvm.func.
func (t thread) callWith(fn *ir.Op, declared *ir.Type, arguments []interp.Value) ([]interp.Value, error) {
	if !fn.Is(llvm.Func) {
		return t.interpreter().Call(fn, fn, arguments)
	}
	inputs, outputs := llvm.Signature(fn)
	expanded, err := t.expand(declared.Inputs(), arguments, inputs)
	if err != nil {
		return nil, t.code.Fault(fn, err)
	}
	if len(expanded) != len(inputs) || len(outputs) != min(len(declared.Results()), 1) {
		return nil, interp.Because(fn.Errorf("does not keep to a known lowering of the type %s", declared), ErrArguments)
	}
	results, err := t.interpreter().Call(fn, fn, expanded)
	if err != nil {
		return nil, err
	}
	if len(declared.Results()) > 1 {
		results, outputs = slices.Clone(llvm.Members(results[0])), outputs[0].Params()
	}
	if len(results) != len(declared.Results()) {
		return nil, interp.Because(fn.Errorf("does not return the results of the type %s", declared), ErrArguments)
	}
	for i, result := range declared.Results() {
		if results[i], err = t.raise(result, outputs[min(i, len(outputs)-1)], results[i]); err != nil {
			return nil, t.code.Fault(ReturnOf(fn), err)
		}
	}
	return results, nil
}

// construct runs the global constructors of a module, those of a lower priority first.
func (t thread) construct(module *ir.Op) error {
	type constructor struct {
		list   *ir.Op
		symbol *ir.Attr
		rank   int64
	}
	var all []constructor
	for op := range module.Body().Ops() {
		if !op.Is("llvm.mlir.global_ctors") {
			continue
		}
		for i, symbol := range op.Attr("ctors").Elems() {
			all = append(all, constructor{op, symbol, op.Attr("priorities").At(i).Int()})
		}
	}
	slices.SortStableFunc(all, func(a, b constructor) int { return cmp.Compare(a.rank, b.rank) })
	for _, c := range all {
		if _, err := t.interpreter().CallSymbol(c.list, c.symbol, nil); err != nil {
			return err
		}
	}
	return nil
}

// expand returns arguments as an llvm.func takes them. A memref is the fields of its descriptor, or one bare pointer.
func (t thread) expand(types []*ir.Type, arguments []interp.Value, parameters []*ir.Type) (expanded []interp.Value, _ error) {
	for i, argument := range arguments {
		buffer, isBuffer := argument.Object.(*interp.Buffer)
		switch {
		case types[i].IsTensor():
			return nil, unknownLowering(types[i])
		case types[i].IsVector() && len(expanded) < len(parameters):
			rows, fits := llvm.Regroup(argument, types[i], parameters[len(expanded)])
			if !fits {
				return nil, unknownLowering(types[i])
			}
			expanded = append(expanded, rows)
		case !isBuffer:
			expanded = append(expanded, argument)
		case len(parameters) == len(arguments):
			expanded = append(expanded, interp.Value{Bits: buffer.Memory.Address()})
		case types[i].HasRank():
			expanded = append(expanded, native.Fields(buffer)...)
		default:
			pair, err := native.Unranked(t.code.Space, interp.Static, buffer)
			if err != nil {
				return nil, err
			}
			expanded = append(expanded, pair...)
		}
	}
	return expanded, nil
}

func unknownLowering(t *ir.Type) error {
	return tensor.Unsupported(fmt.Sprintf("has a %s in a form that is not known", t))
}

// raise turns what an llvm.func returns into a value of the type that it stands for.
func (t thread) raise(declared, lowered *ir.Type, v interp.Value) (interp.Value, error) {
	switch {
	case declared.IsVector():
		if vector, fits := llvm.Regroup(v, lowered, declared); fits {
			return vector, nil
		}
		return v, unknownLowering(declared)
	case declared.IsMemRef():
		return t.raiseMemRef(declared, v)
	}
	return v, nil
}

func (t thread) raiseMemRef(declared *ir.Type, v interp.Value) (interp.Value, error) {
	elem := declared.Elem()
	if elem == ir.Unknown {
		// What was stored in the memory is the only sign of its type.
		memory, _, err := t.code.Space.At(llvm.Members(v)[alignedField].Bits)
		switch {
		case err != nil:
			return v, err
		case memory.Ended():
			return v, interp.ErrFreed
		case memory.Whole() == nil:
			return v, errors.New("gives memory that was never written")
		}
		elem = memory.Whole().Element.Type
		if elem.IsVector() {
			elem = elem.Elem()
		}
	}
	if v.Object != nil {
		buffer, err := llvm.BufferOf(t.code.Space, v, elem)
		return interp.Value{Object: buffer}, err
	}
	buffer, err := native.Described(t.code.Space, native.BareFields(v, declared), elem)
	return interp.Value{Object: buffer}, err
}
