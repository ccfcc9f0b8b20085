package graphdef

import (
	"strings"

	"github.com/passlens/passlens/core/dialect/tf"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/read/graphdef/proto"
)

// A reference to a DataType has the number of that type and refOffset.
const refOffset = 100

// dataType is a case of TensorFlow's DataType.
type dataType struct {
	elem *ir.Type
	// ref is the name in tf_type of a reference to it, less "ref".
	ref string
	// values is the field of a TensorProto that lists its elements.
	values string
}

func quantized(name string) dataType {
	return dataType{ir.DialectType("tf_type." + name), name, "int_val"}
}

func float8(name string) dataType {
	return dataType{ir.FloatType("f8" + name), "float8" + strings.ToLower(name), "float8_val"}
}

// dataTypes has them by their numbers.
var dataTypes = []dataType{
	1:  {ir.F32, "f32", "float_val"},
	2:  {ir.F64, "f64", "double_val"},
	3:  {ir.I32, "int32", "int_val"},
	4:  {ir.UI8, "uint8", "int_val"},
	5:  {ir.I16, "int16", "int_val"},
	6:  {ir.I8, "int8", "int_val"},
	7:  {tf.String, "string", "string_val"},
	8:  {ir.ComplexType(ir.F32), "complex64", "scomplex_val"},
	9:  {ir.I64, "int64", "int64_val"},
	10: {ir.I1, "bool", "bool_val"},
	11: quantized("qint8"),
	12: quantized("quint8"),
	13: quantized("qint32"),
	14: {ir.BF16, "bfloat16", "half_val"},
	15: quantized("qint16"),
	16: quantized("quint16"),
	17: {ir.UI16, "uint16", "int_val"},
	18: {ir.ComplexType(ir.F64), "complex128", "dcomplex_val"},
	19: {ir.F16, "half", "half_val"},
	20: {tf.Resource(), "resource", "resource_handle_val"},
	21: {tf.Variant(), "variant", "variant_val"},
	22: {ir.UI32, "uint32", "uint32_val"},
	23: {ir.UI64, "uint64", "uint64_val"},
	24: float8("E5M2"),
	25: float8("E4M3FN"),
	26: float8("E4M3FNUZ"),
	27: float8("E4M3B11FNUZ"),
	28: float8("E5M2FNUZ"),
	29: {ir.IntType(4), "int4", "int_val"},
	30: {ir.UnsignedType(4), "uint4", "int_val"},
}

// elemOf returns the element type for a DataType that a message has.
func elemOf(at *proto.Message, number int64) *ir.Type {
	plain := number % refOffset
	if plain < 1 || plain >= int64(len(dataTypes)) || number > 2*refOffset {
		at.Failf("%d is no data type that TensorFlow 2.19 has", number)
	}
	if number > refOffset {
		return ir.DialectType("tf_type." + dataTypes[plain].ref + "ref")
	}
	return dataTypes[plain].elem
}

// numberOf returns the DataType of a type's elements, or 0 if TensorFlow lacks it.
func numberOf(t *ir.Type) int64 {
	elem := tf.DropSubtypes(tf.DropRef(t.Elem()))
	for number, known := range dataTypes {
		switch {
		case known.elem != elem:
		case tf.IsRef(t):
			return int64(number) + refOffset
		default:
			return int64(number)
		}
	}
	return 0
}

const (
	maxRank     = 254
	maxElements = 1 << 56 // so that their bytes can be counted
)

// shaped returns the tensor type of a TensorShapeProto.
func shaped(elem *ir.Type, shape *proto.Message) *ir.Type {
	if shape.Bool("unknown_rank") {
		return ir.Unranked(elem)
	}
	dims := shape.Messages("dim")
	if len(dims) > maxRank {
		shape.Failf("a shape has %d dimensions, and the limit is %d", len(dims), maxRank)
	}
	sizes, elements := make([]int64, len(dims)), int64(1)
	for i, dim := range dims {
		// Grappler numbers the dimensions that it does not know from -2 down.
		sizes[i] = max(dim.Int("size"), ir.Dynamic)
		if sizes[i] > maxElements/elements {
			shape.Failf("a shape has too many elements to count")
		}
		elements *= max(1, sizes[i])
	}
	return ir.Tensor(elem, sizes...)
}

// DeclaredType returns the type of a message that has the fields dtype and shape.
func DeclaredType(m *proto.Message) *ir.Type {
	return shaped(elemOf(m, m.Int("dtype")), m.Message("shape"))
}

// TensorType returns the type of a message that has a field dtype, and a shape in another.
func TensorType(m *proto.Message, shapeField string) *ir.Type {
	t := shaped(elemOf(m, m.Int("dtype")), m.Message(shapeField))
	if !t.IsStatic() || tf.IsRef(t) {
		m.Failf("a tensor cannot have the type %s", t)
	}
	return t
}
