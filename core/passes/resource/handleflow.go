package resource

import (
	"fmt"

	"github.com/passlens/passlens/core/analysis"
	"github.com/passlens/passlens/core/dialect/executor"
	"github.com/passlens/passlens/core/dialect/funcs"
	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/ir"
)

// handleFlow says where the handles of a module go.
type handleFlow struct {
	symbols *analysis.Symbols
	// linked has the values that a handle is passed on as, or that it comes from.
	linked map[*ir.Value][]*ir.Value
	// passed has the uses that only pass a handle on, and received the values that they arrive as.
	passed   map[ir.Use]bool
	received map[*ir.Value]bool
	// bound has the arguments of each global tensor, and globals is its reverse.
	bound   map[*ir.Op][]*ir.Value
	globals map[*ir.Value]*ir.Op
	// escaped has the functions whose callers are not all known.
	escaped map[*ir.Op]bool
}

// web is handles that flow into each other, and so must all stay handles or all become values.
type web struct {
	globals ir.Set[*ir.Op]
	handles ir.Set[*ir.Value]
	readers ir.Set[*ir.Op]
	// held is a type that fits all of its variables.
	held *ir.Type
	// obstacle says why the handles must stay, or is "".
	obstacle string
}

func newHandleFlow(symbols *analysis.Symbols) *handleFlow {
	f := &handleFlow{
		symbols: symbols, linked: map[*ir.Value][]*ir.Value{}, passed: map[ir.Use]bool{},
		received: map[*ir.Value]bool{}, bound: map[*ir.Op][]*ir.Value{}, globals: map[*ir.Value]*ir.Op{},
		escaped: map[*ir.Op]bool{},
	}
	for op := range symbols.Module().Walk() {
		f.note(op)
	}
	return f
}

// pass notes that the operands of an op, from one on, become some values.
func (f *handleFlow) pass(op *ir.Op, first int, to []*ir.Value) {
	for i, value := range to {
		from := op.Operand(first + i)
		if tf.IsResource(from.Type()) {
			f.linked[from], f.linked[value] = append(f.linked[from], value), append(f.linked[value], from)
			f.passed[ir.Use{Op: op, Index: first + i}], f.received[value] = true, true
		}
	}
}

func (f *handleFlow) note(op *ir.Op) {
	switch {
	case op.Is(funcs.Func) && op.Body() != nil:
		f.escaped[op] = f.escaped[op] || ir.IsPublic(op)
		for i, argument := range op.Body().Args() {
			if global := f.symbols.Resolve(funcs.ArgAttrs(op, i).Get(tf.BoundInputAttr)); global.Is(tf.GlobalTensor) {
				f.bound[global], f.globals[argument] = append(f.bound[global], argument), global
			}
		}
	case op.Is("tf.Identity", "tf.IdentityN", executor.Enter):
		f.pass(op, 0, op.Results())
	case op.Is(executor.Switch):
		f.pass(op, 0, op.Results()[:1])
		f.pass(op, 0, op.Results()[1:2])
	case op.Is(executor.Yield, executor.Fetch):
		f.pass(op, 0, op.Parent().Results())
	case op.Is(funcs.Call, "tf.PartitionedCall", "tf.StatefulPartitionedCall", "tf.LegacyCall"):
		f.call(op, 0, f.symbols.Callee(op), op.Results())
	case op.Is("tf.If", "tf.Case"):
		for _, branch := range f.symbols.Referenced(op) {
			f.call(op, 1, branch, op.Results())
		}
	case op.Is("tf.While"):
		f.pass(op, 0, op.Results())
		f.call(op, 0, f.symbols.Resolve(op.Attr("cond")), nil)
		f.call(op, 0, f.symbols.Resolve(op.Attr("body")), op.Results())
	default:
		for _, use := range analysis.OwnSymbolUses(op) {
			f.escaped[f.symbols.Resolve(use.Reference)] = true
		}
	}
}

func (f *handleFlow) call(op *ir.Op, first int, callee *ir.Op, results []*ir.Value) {
	if !callee.Is(funcs.Func) || len(callee.Region(0).Blocks()) != 1 {
		return
	}
	f.pass(op, first, callee.Body().Args())
	f.pass(callee.Body().Last(), 0, results)
}

func (f *handleFlow) webOf(global *ir.Op) *web {
	w := &web{held: global.Attr("value").Type()}
	w.add(global, f.bound[global])
	for i := 0; i < w.handles.Len(); i++ {
		handle := w.handles.Items()[i]
		w.handles.AddAll(f.linked[handle]...)
		switch other := f.globals[handle]; {
		case other != nil:
			w.add(other, f.bound[other])
		case !f.received[handle] || handle.IsArg() && f.escaped[handle.Block().Parent()]:
			w.refuse("a function that takes it also takes handles from elsewhere")
		}
		for _, use := range handle.Uses() {
			if readers[use.Op.Name()] != "" && use.Index == 0 {
				w.readers.Add(use.Op)
			} else if !f.passed[use] {
				w.refuse(fmt.Sprintf("%s may write it%s", use.Op.Name(), nodeName(use.Op)))
			}
		}
	}
	if w.obstacle != "" && w.globals.Len() > 1 {
		w.obstacle = "it is passed to the same function as other variables, and of one of them holds: " + w.obstacle
	}
	return w
}

func nodeName(op *ir.Op) string {
	if op.Loc().Name() == "" {
		return ""
	}
	return fmt.Sprintf(", at %q", op.Loc().Name())
}

func (w *web) add(global *ir.Op, arguments []*ir.Value) {
	if !w.globals.Add(global) {
		return
	}
	w.handles.AddAll(arguments...)
	switch t := global.Attr("value").Type(); {
	case t == nil:
		w.refuse("it has no value, since the model came without its variables")
	case w.held == nil || t.Elem() != w.held.Elem():
		w.refuse("its elements are of another type")
	case t != w.held:
		w.held = ir.Unranked(t.Elem())
	}
}

func (w *web) refuse(reason string) {
	if w.obstacle == "" {
		w.obstacle = reason
	}
}
