package bytecode

import (
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/syntax"
)

// portableDialect has a version of each op, type and attribute of StableHLO that never changes. Its types and
// attributes are read as those that they stand for.
const portableDialect = "vhlo"

// The codes of the portable attributes that have no template.
const (
	portableArrayCode   = 1
	portableBoolCode    = 2
	portableDictCode    = 6
	portableFloatCode   = 8
	portableIntegerCode = 9
	portableStringCode  = 14
	portableTensorCode  = 15
	portableTypeCode    = 17
)

// portableAttr returns nil for a code that it does not know.
func (c *cursor) portableAttr() *ir.Attr {
	switch code := c.uint(); code {
	case portableArrayCode:
		return ir.Array(list(c, c.attr)...)
	case portableBoolCode:
		return ir.Bool(c.uint() != 0)
	case portableDictCode:
		return c.dict()
	case portableFloatCode, portableIntegerCode:
		return c.number()
	case portableStringCode:
		return ir.String(c.string())
	case portableTensorCode:
		return c.dense()
	case portableTypeCode:
		return ir.OfType(c.typ())
	default:
		return firstFitting(c, attrTemplates[portableDialect][code], "stablehlo", syntax.ParseAttr)
	}
}

// The codes of the portable types that are neither plain nor written as a builtin one is.
const (
	portablePerTensorCode = 24
	portablePerAxisCode   = 30
	portableBufferCode    = 41
	portableFutureCode    = 42
)

var plainPortableTypes = map[uint64]string{
	0: "i1", 2: "bf16", 3: "f16", 4: "f32", 5: "f64", 6: "f8E4M3FN", 7: "f8E5M2", 9: "index",
	10: "i4", 11: "i8", 12: "i16", 13: "i32", 14: "i64", 15: "ui4", 16: "ui8", 17: "ui16", 18: "ui32", 19: "ui64",
	22: "!stablehlo.token", 26: "!shape.witness", 27: "f8E4M3FNUZ", 28: "f8E5M2FNUZ", 29: "f8E4M3B11FNUZ",
	31: "i2", 32: "ui2", 33: "none", 34: "tf32", 35: "f8E4M3", 36: "f8E3M4", 37: "f4E2M1FN", 38: "f6E2M3FN",
	39: "f6E3M2FN", 40: "f8E8M0FNU",
}

// asBuiltinTypes has the code of the builtin type with the same fields.
var asBuiltinTypes = map[uint64]uint64{
	1: complexTypeCode, 8: functionTypeCode, 20: tensorTypeCode, 21: encodedTensorTypeCode, 23: tupleTypeCode,
	25: unrankedTensorTypeCode,
}

// portableType returns nil for a code that it does not know.
func (c *cursor) portableType() *ir.Type {
	code := c.uint()
	if text, isPlain := plainPortableTypes[code]; isPlain {
		return parsed(c, text, syntax.ParseType)
	}
	if builtin, isAlike := asBuiltinTypes[code]; isAlike {
		return c.builtinTypeOf(builtin)
	}
	switch code {
	case portablePerTensorCode:
		return c.perTensorType()
	case portablePerAxisCode:
		return c.perAxisType()
	case portableBufferCode:
		shape := c.shape()
		return ir.MemRef(c.elementType(), shape, nil, nil)
	case portableFutureCode:
		return firstFitting(c, typeTemplates["stablehlo"][1], "stablehlo", syntax.ParseType)
	}
	return nil
}

const castOp = "builtin.unrealized_conversion_cast"

// dropCasts removes those that stood between portable ops and others, such as Shardy's.
func (d *decoder) dropCasts() {
	if !d.isPortable {
		return
	}
	for _, cast := range d.casts {
		source, result := cast.Operand(0), cast.Result(0)
		isPlain := cast.NumOperands() == 1 && cast.NumResults() == 1 && len(cast.Regions()) == 0
		if isPlain && source != result && source.Type() == result.Type() {
			cast.Replace(source)
		}
	}
}
