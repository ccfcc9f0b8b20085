// Package tfrt has the ops of tfrt_fallback_async with which TFRT runs TensorFlow's kernels. The other ops of that
// dialect are read as unknown ones.
package tfrt

import (
	"github.com/passlens/passlens/core/dialect"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

// The attributes that list those of the kernel as pairs of a name and a value. The second has the names of functions.
const plainAttrs, functionAttrs = "op_attrs", "op_func_attrs"

var tensorType = ir.DialectType("tfrt_fallback.tf_tensor")

// Fallback returns the dialect.
func Fallback() dialect.Dialect {
	const (
		attrs   = "device: string; op_attrs: array; op_func_attrs: array; op_key: i64; op_name: string"
		args    = "args...: !tfrt_fallback.tf_tensor"
		results = "results...: !tfrt_fallback.tf_tensor"
		key     = "`key` `(` $op_key `)` "
		kernel  = "`device` `(` $device `)` $op_name "
		lists   = "`` custom<Lists>($op_attrs, $op_func_attrs) "
		execute = key + "`cost` `(` $_tfrt_cost `)` " + kernel + "`(` $args `)` " + lists + "custom<Count> "
		// TFRT's own syntax has no place for further attributes, and drops them.
		further = "attr-dict-with-keyword"
	)
	ops := []opspec.Op{
		{
			Name:     "tfrt_fallback_async.createop",
			Operands: opspec.Named("in_ch: !tfrt.chain"),
			Results:  opspec.Named("out_ch: !tfrt.chain"),
			Attrs:    opspec.Attrs(attrs + "; num_args: i64"),
			Format:   "`(` $in_ch `)` " + key + kernel + "`(` `)` " + lists + "`num_args` `(` $num_args `)` " + further,
		},
		{
			Name:     "tfrt_fallback_async.executeop",
			Operands: opspec.Named(args),
			Results:  opspec.Named(results),
			Attrs:    opspec.Attrs(attrs + "; _tfrt_cost: i64"),
			Traits:   ir.Pure,
			Format:   execute + further,
		},
		{
			Name:     "tfrt_fallback_async.executeop.seq",
			Operands: opspec.Named("in_op_chain: !tfrt.chain; " + args),
			Results:  opspec.Named("out_op_chain: !tfrt.chain; " + results),
			Attrs:    opspec.Attrs(attrs + "; _tfrt_cost: i64"),
			Traits:   ir.NamedResults,
			Format:   "`(` $in_op_chain `)` " + execute + further,
		},
	}
	return dialect.Dialect{Specs: opspec.Dialect{
		Name:   "tfrt_fallback_async",
		Ops:    ops,
		Custom: opspec.Directives{"Lists": attrLists, "Count": resultCount},
		Verify: opspec.Locally(checkLists),
	}}
}

// Kernel returns the name of the op of TensorFlow that an op creates or runs, or "".
func Kernel(node *ir.Node) string {
	if !node.Def.Known || node.Def.Dialect != "tfrt_fallback_async" {
		return ""
	}
	return node.Attrs.Get("op_name").Str()
}

func isPair(pair *ir.Attr) bool {
	return pair.Kind() == ir.ArrayAttr && pair.Len() == 2 && pair.At(0).Kind() == ir.StringAttr
}

func checkLists(op *ir.Op) error {
	if !op.Def().Known {
		return nil
	}
	for _, pair := range op.Attr(plainAttrs).Elems() {
		if !isPair(pair) {
			return op.Errorf("needs pairs of a name and a value as %s, but has %s", plainAttrs, pair)
		}
	}
	for _, pair := range op.Attr(functionAttrs).Elems() {
		if !isPair(pair) || pair.At(1).Kind() != ir.StringAttr {
			return op.Errorf("needs pairs of two strings as %s, but has %s", functionAttrs, pair)
		}
	}
	return nil
}
