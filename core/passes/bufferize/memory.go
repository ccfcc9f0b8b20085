package bufferize

import (
	"strconv"
	"strings"

	analyses "github.com/passlens/passlens/core/analysis"
	"github.com/passlens/passlens/core/dialect/arith"
	"github.com/passlens/passlens/core/dialect/memref"
	"github.com/passlens/passlens/core/dialect/slicing"
	"github.com/passlens/passlens/core/ir"
)

const (
	allocTensor = "bufferization.alloc_tensor"
	materialize = "bufferization.materialize_in_destination"
	toTensor    = "bufferization.to_tensor"
	toBuffer    = "bufferization.to_buffer"
)

// bufferModels has constants, and the ops that say where the memory of a tensor is.
func bufferModels() map[string]*model {
	return map[string]*model{
		arith.Constant: {
			readOnly: func(*ir.Value) string { return "a constant, whose memory must never change" },
			does:     "keep the constant in a global buffer", rewrite: rewriteConstant,
		},
		allocTensor: {
			access: always(reads), undefined: true, bufferType: allocatedType,
			does: "allocate a buffer", rewrite: rewriteAllocTensor,
		},
		materialize: {
			access: materializeAccess, aliases: becomesResult("dest"), pinned: true,
			does: "copy into the destination", rewrite: rewriteMaterialize,
		},
		"bufferization.dealloc_tensor": {does: "free the buffer", rewrite: rewriteDealloc},
		toTensor:                       {readOnly: unlessWritable},
		toBuffer:                       {access: toBufferAccess},
	}
}

func unlessWritable(v *ir.Value) string {
	if v.Def().HasAttr("writable") {
		return ""
	}
	return "made of a buffer that is not marked `writable`"
}

func toBufferAccess(_ *analysis, use ir.Use) access {
	if use.Op.HasAttr("read_only") {
		return reads
	}
	return reads | writes
}

func allocatedType(r *rewriter, v *ir.Value) *ir.Type {
	space := v.Def().Attr("memory_space")
	if source := v.Def().Input("copy"); source != nil && space == nil {
		if t := r.typeOf(source); t != nil {
			space = t.MemorySpace()
		}
	}
	return memref.Plain(v.Type(), space)
}

func rewriteAllocTensor(r *rewriter, op *ir.Op) error {
	if op.Unused() {
		op.Erase()
		return nil
	}
	t := allocatedType(r, op.Result(0))
	if op.Input("copy") == nil {
		return replace(op, r.allocate(r.Builder, t, op.Inputs("dynamic_sizes")))
	}
	source := r.buffer(op.Input("copy"))
	fresh := r.allocate(r.Builder, t, slicing.DynamicDims(r.Builder, source))
	copyInto(r.Builder, source, fresh)
	return replace(op, fresh)
}

func materializeAccess(_ *analysis, use ir.Use) access {
	if isInput(use, "source") {
		return reads
	}
	return writes
}

func rewriteMaterialize(r *rewriter, op *ir.Op) error {
	destination := r.buffer(op.Input("dest"))
	copyInto(r.Builder, r.buffer(op.Input("source")), destination)
	if op.NumResults() > 0 {
		return replace(op, destination)
	}
	op.Erase()
	return nil
}

func rewriteDealloc(r *rewriter, op *ir.Op) error {
	r.Op("memref.dealloc", ir.Values(r.buffer(op.Operand(0))), nil)
	op.Erase()
	return nil
}

// symbolTable has the symbols of one module, and its constant buffers by their contents.
type symbolTable struct {
	*analyses.Symbols
	globals map[*ir.Attr]*ir.Op
}

func (z *bufferizer) tableOf(op *ir.Op) *symbolTable {
	module := ir.SymbolTableOf(op)
	if z.tables[module] != nil {
		return z.tables[module]
	}
	table := &symbolTable{analyses.SymbolsOf(module), map[*ir.Attr]*ir.Op{}}
	for global := range module.Body().Ops() {
		isLike := global.Is("memref.global") && global.HasAttr("constant") && global.Attr("alignment") == z.alignment()
		if isLike && table.globals[global.Attr("initial_value")] == nil {
			table.globals[global.Attr("initial_value")] = global
		}
	}
	z.tables[module] = table
	return table
}

func globalName(t *ir.Type) string {
	sizes := ir.Map(t.Shape(), func(size int64) string { return strconv.FormatInt(size, 10) })
	return "__constant_" + strings.Join(sizes, "x") + "x" + t.Elem().String()
}

func rewriteConstant(r *rewriter, op *ir.Op) error {
	table, contents := r.tableOf(op), op.Attr("value")
	if table.globals[contents] == nil {
		t := memref.Plain(op.Result(0).Type(), nil)
		table.globals[contents] = table.Insert(ir.AtStart(table.Module().Body()).From(op).Op("memref.global", nil, nil,
			ir.Named(ir.SymbolNameAttr, ir.String(globalName(t))), ir.Named(ir.VisibilityAttr, ir.String("private")),
			ir.Named("type", ir.OfType(t)), ir.Named("initial_value", contents),
			ir.Named("constant", ir.Unit), ir.Named("alignment", r.alignment())))
	}
	global := table.globals[contents]
	name := ir.Named("name", ir.Symbol(ir.SymbolName(global)))
	return replace(op, r.Value("memref.get_global", nil, global.Attr("type").Type(), name))
}
