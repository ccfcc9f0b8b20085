package tflite

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/passlens/passlens/core/ir"
)

// sparseConstant adds one whose numbers have the type t once they are spread out.
func (g *graph) sparseConstant(tensor table, loc ir.Loc, t *ir.Type, q *ir.Quant, data span) *ir.Op {
	name, result := "tfl.pseudo_sparse_const", constantType(t, q)
	compressed := ir.Tensor(t.Elem(), data.size*8/bitsInFile(t.Elem()))
	attrs := []ir.NamedAttr{
		ir.Named("compressed_data", g.stored(compressed, data)),
		ir.Named("s_param", sparsity(tensor.table(tensorSparsity))),
		ir.Named("value", splat(t, 0)),
	}
	if q != nil {
		name = "tfl.pseudo_sparse_qconst"
		attrs = append(attrs, ir.Named("qtype", ir.OfType(result)))
	}
	return g.add(name, loc, nil, ir.Types(result), attrs...)
}

func sparsity(parameters table) *ir.Attr {
	const dense, compressedRows = 0, 1
	var dimensions []string
	for _, dimension := range parameters.tables(sparsityDimensions, "dimension").all() {
		switch format := dimension.int(dimensionFormat, i8); format {
		case dense:
			dimensions = append(dimensions, spellDimension("DENSE", dimension.int(dimensionSize, i32), nil, nil))
		case compressedRows:
			segments, indices := indexVector(dimension, dimensionSegments), indexVector(dimension, dimensionIndices)
			dimensions = append(dimensions, spellDimension("SPARSE_CSR", 0, segments, indices))
		default:
			dimension.failf("it is sparse in the unknown format %d", format)
		}
	}
	const format = "#tfl.sparsity_parameter<traversal_order = %s, block_map = %s, dim_metadata = %s>"
	order, blocks := parameters.ints(sparsityOrder, i32), parameters.ints(sparsityBlockMap, i32)
	return ir.Opaque(fmt.Sprintf(format, spellList(order), spellList(blocks), strings.Join(dimensions, ", ")), nil)
}

func spellDimension(format string, size int64, segments, indices []int64) string {
	const text = "<format =  %s, dense_size = %d, segments = %s, indices = %s>"
	return fmt.Sprintf(text, format, size, spellList(segments), spellList(indices))
}

// indexVector reads a union of tables that each have one vector. Its table follows its kind.
func indexVector(holder table, slot int) []int64 {
	kinds := []number{1: i32, 2: u16, 3: u8}
	kind := holder.int(slot, u8)
	if kind == 0 || kind >= int64(len(kinds)) {
		holder.failf("its indexes are of the unknown kind %d", kind)
	}
	return holder.table(slot+1).ints(0, kinds[kind])
}

func spellList(numbers []int64) string {
	return "[" + strings.Join(ir.Map(numbers, func(n int64) string { return strconv.FormatInt(n, 10) }), ", ") + "]"
}
