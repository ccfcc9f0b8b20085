package bytecode

import (
	"math"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/syntax"
)

// The codes of the builtin types.
const (
	integerTypeCode = iota
	indexTypeCode
	functionTypeCode
	bf16TypeCode
	f16TypeCode
	f32TypeCode
	f64TypeCode
	f80TypeCode
	f128TypeCode
	complexTypeCode
	memRefTypeCode
	memRefInSpaceTypeCode
	noneTypeCode
	tensorTypeCode
	encodedTensorTypeCode
	tupleTypeCode
	unrankedMemRefTypeCode
	unrankedMemRefInSpaceTypeCode
	unrankedTensorTypeCode
	vectorTypeCode
	scalableVectorTypeCode
)

var plainTypes = map[uint64]string{
	indexTypeCode: "index", bf16TypeCode: "bf16", f16TypeCode: "f16", f32TypeCode: "f32", f64TypeCode: "f64",
	f80TypeCode: "f80", f128TypeCode: "f128", noneTypeCode: "none",
	// Older releases write these as text.
	21: "tf32", 22: "f8E5M2", 23: "f8E4M3", 24: "f8E4M3FN", 25: "f8E5M2FNUZ", 26: "f8E4M3FNUZ", 27: "f8E4M3B11FNUZ",
	28: "f8E3M4", 29: "f4E2M1FN", 30: "f6E2M3FN", 31: "f6E3M2FN", 32: "f8E8M0FNU",
}

// builtinType returns nil for a code that it does not know.
func (c *cursor) builtinType() *ir.Type { return c.builtinTypeOf(c.uint()) }

func (c *cursor) builtinTypeOf(code uint64) *ir.Type {
	switch code {
	case integerTypeCode:
		return c.integerType()
	case functionTypeCode:
		return ir.Function(list(c, c.typ), list(c, c.typ))
	case complexTypeCode:
		part := c.typ()
		if !part.IsInt() && !part.IsFloat() {
			c.fail("a complex number is made of integers or floats, not of %.80s", part)
		}
		return ir.ComplexType(part)
	case memRefTypeCode:
		return c.memRef(nil)
	case memRefInSpaceTypeCode:
		return c.memRef(c.attr())
	case tensorTypeCode:
		return c.tensor(nil)
	case encodedTensorTypeCode:
		return c.tensor(c.attr())
	case tupleTypeCode:
		return ir.Tuple(list(c, c.typ)...)
	case unrankedMemRefTypeCode:
		return ir.UnrankedMemRef(c.elementType(), nil)
	case unrankedMemRefInSpaceTypeCode:
		space := c.attr()
		return ir.UnrankedMemRef(c.elementType(), space)
	case unrankedTensorTypeCode:
		return ir.Unranked(c.elementType())
	case vectorTypeCode:
		return c.vector(nil)
	case scalableVectorTypeCode:
		return c.vector(list(c, c.bool))
	}
	if text, isPlain := plainTypes[code]; isPlain {
		return parsed(c, text, syntax.ParseType)
	}
	return nil
}

func (c *cursor) integerType() *ir.Type {
	const widest = 1<<24 - 1
	kinds := []func(int) *ir.Type{ir.IntType, ir.SignedType, ir.UnsignedType}
	code := c.uint()
	width, signedness := code>>2, code&3
	if width > widest || signedness >= uint64(len(kinds)) {
		c.fail("there is no integer type of %d bits and signedness %d", width, signedness)
	}
	return kinds[signedness](int(width))
}

func (c *cursor) elementType() *ir.Type {
	elem := c.typ()
	if elem.IsTensor() || elem.Kind() == ir.FunctionKind {
		c.fail("%.80s cannot be an element type", elem)
	}
	return elem
}

// size reads a dimension. MLIR has had two marks for one that is not known.
func (c *cursor) size() int64 {
	size := c.int()
	if size == ir.DynamicIndex {
		return ir.Dynamic
	}
	if size < ir.Dynamic {
		c.fail("a dimension cannot have the size %d", size)
	}
	return size
}

func (c *cursor) shape() []int64 {
	shape := list(c, c.size)
	if len(shape) > syntax.MaxNesting {
		c.fail("this shape has more than %d dimensions, which is the limit", syntax.MaxNesting)
	}
	elements := int64(1)
	for _, size := range shape {
		if size > math.MaxInt64/elements {
			c.fail("this shape has too many elements")
		}
		elements *= max(size, 1)
	}
	return shape
}

func (c *cursor) tensor(encoding *ir.Attr) *ir.Type {
	shape := c.shape()
	return ir.EncodedTensor(c.elementType(), shape, encoding)
}

func (c *cursor) memRef(space *ir.Attr) *ir.Type {
	shape, elem, layout := c.shape(), c.elementType(), c.attr()
	_, strides := layout.Strides()
	fits := layout.Kind() == ir.OpaqueAttr ||
		layout.Kind() == ir.AffineMapAttr && layout.AffineMap().Dims == len(shape) ||
		layout.Kind() == ir.StridedAttr && len(strides) == len(shape)
	if !fits {
		c.fail("%.80s is no layout for %d dimensions", layout, len(shape))
	}
	return ir.MemRef(elem, shape, layout, space)
}

func (c *cursor) vector(scalable []bool) *ir.Type {
	shape := c.shape()
	if scalable != nil && len(scalable) != len(shape) {
		c.fail("a vector of %d dimensions tells of %d whether they are scalable", len(shape), len(scalable))
	}
	return ir.ScalableVector(c.elementType(), shape, scalable)
}
