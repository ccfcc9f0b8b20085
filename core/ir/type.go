package ir

import (
	"hash/maphash"
	"slices"
	"strconv"
	"strings"
)

// TypeKind says which accessors of a Type have a meaning.
type TypeKind uint8

// The kinds of type. DialectKind is any `!dialect.name<...>`; OpaqueKind is a builtin type that only keeps its text.
const (
	InvalidKind TypeKind = iota
	IntKind
	FloatKind
	IndexKind
	NoneKind
	ComplexKind
	TensorKind
	VectorKind
	MemRefKind
	TupleKind
	FunctionKind
	QuantKind
	DialectKind
	OpaqueKind
)

// Type is an interned type.
type Type struct {
	kind     TypeKind
	hash     uint64
	text     string
	name     string
	width    int
	unranked bool
	shape    []int64
	elem     *Type
	// scalable marks the dimensions of a vector that the machine multiplies. It is nil if there are none.
	scalable []bool
	encoding *Attr // or a memref's layout
	space    *Attr
	params   []*Type
	results  []*Type
	numbers  []int64
	float    *floatFormat
	quant    *Quant
}

var types internTable[Type]

// internType returns the one type that prints as text; build runs only if there is none.
func internType(text []byte, build func() Type) *Type {
	hash := maphash.Bytes(hashSeed, text)
	isWanted := func(t *Type) bool { return t.text == string(text) }
	return types.intern(hash, isWanted, func() *Type {
		t := build()
		t.hash, t.text = hash, string(text)
		t.name = strings.Clone(t.name) // or it would keep the whole source text alive
		return &t
	})
}

func simpleType(text string, t Type) *Type {
	return internType([]byte(text), func() Type { return t })
}

// The common scalar types.
var (
	I1, I8, I16, I32, I64 = IntType(1), IntType(8), IntType(16), IntType(32), IntType(64)
	UI8, UI16, UI32, UI64 = UnsignedType(8), UnsignedType(16), UnsignedType(32), UnsignedType(64)
	F16, BF16, F32, F64   = FloatType("f16"), FloatType("bf16"), FloatType("f32"), FloatType("f64")
	Index                 = simpleType("index", Type{kind: IndexKind, width: 64})
	None                  = simpleType("none", Type{kind: NoneKind})
)

// IntType returns the signless integer type of a width.
func IntType(width int) *Type { return intType("i", width) }

// SignedType returns the type si<width>.
func SignedType(width int) *Type { return intType("si", width) }

// UnsignedType returns the type ui<width>.
func UnsignedType(width int) *Type { return intType("ui", width) }

func intType(prefix string, width int) *Type {
	return simpleType(prefix+strconv.Itoa(width), Type{kind: IntKind, width: width})
}

// FloatType returns the float type that MLIR spells so, or nil.
func FloatType(name string) *Type {
	format := floatFormats[name]
	if format == nil {
		return nil
	}
	return simpleType(name, Type{kind: FloatKind, width: format.width, float: format})
}

// ComplexType returns complex<elem>.
func ComplexType(elem *Type) *Type {
	return simpleType("complex<"+elem.text+">", Type{kind: ComplexKind, elem: elem, width: 2 * elem.width})
}

// Tuple returns tuple<elems...>.
func Tuple(elems ...*Type) *Type {
	return simpleType("tuple<"+JoinTypes(elems)+">", Type{kind: TupleKind, params: slices.Clip(slices.Clone(elems))})
}

// Function returns (inputs) -> results.
func Function(inputs, results []*Type) *Type {
	text := AppendResultTypes([]byte("("+JoinTypes(inputs)+") -> "), results)
	return internType(text, func() Type {
		return Type{kind: FunctionKind, params: slices.Clip(slices.Clone(inputs)), results: slices.Clip(slices.Clone(results))}
	})
}

// AppendResultTypes writes what follows the arrow of a function type.
func AppendResultTypes(text []byte, results []*Type) []byte {
	if len(results) == 1 && results[0].kind != FunctionKind {
		return append(text, results[0].text...)
	}
	return append(append(append(text, '('), JoinTypes(results)...), ')')
}

// DialectType returns `!name` or `!name<params...>`, as in DialectType("tf_type.resource", subtype).
func DialectType(name string, params ...*Type) *Type {
	text := "!" + name
	if len(params) > 0 {
		text += "<" + JoinTypes(params) + ">"
	}
	return simpleType(text, Type{kind: DialectKind, name: name, params: slices.Clip(slices.Clone(params))})
}

// SpeltType returns a dialect type whose text is more than a list of types. The text must tell the rest.
func SpeltType(text, name string, params []*Type, numbers ...int64) *Type {
	return internType([]byte(text), func() Type {
		return Type{kind: DialectKind, name: name, params: slices.Clip(slices.Clone(params)), numbers: numbers}
	})
}

// Numbers returns those of a [SpeltType]. The caller must not change them.
func (t *Type) Numbers() []int64 { return t.orNone().numbers }

// OpaqueType returns a type of which only the text is known.
func OpaqueType(text string) *Type { return simpleType(text, Type{kind: OpaqueKind}) }

// JoinTypes prints types with commas between them.
func JoinTypes(list []*Type) string {
	var text strings.Builder
	for i, t := range list {
		if i > 0 {
			text.WriteString(", ")
		}
		text.WriteString(t.text)
	}
	return text.String()
}

var noType Type

func (t *Type) orNone() *Type {
	if t == nil {
		return &noType
	}
	return t
}

// Kind returns the kind of t.
func (t *Type) Kind() TypeKind { return t.orNone().kind }

// String returns t as MLIR prints it.
func (t *Type) String() string { return t.orNone().text }

// Name returns the name of a dialect type, such as "tf_type.resource", and "" for other types.
func (t *Type) Name() string { return t.orNone().name }

// Width returns the bits of an integer, index, float or complex type.
func (t *Type) Width() int { return t.orNone().width }

// IsInt reports whether t is an integer type of any width and sign.
func (t *Type) IsInt() bool { return t.Kind() == IntKind }

// IsUnsigned reports whether t is ui<width>.
func (t *Type) IsUnsigned() bool { return t.IsInt() && t.text[0] == 'u' }

// IsFloat reports whether t is a float type.
func (t *Type) IsFloat() bool { return t.Kind() == FloatKind }

// Part returns the type of the two halves of a complex type, and any other type itself.
func (t *Type) Part() *Type {
	if t.Kind() == ComplexKind {
		return t.elem
	}
	return t
}

// Params returns the members of a tuple or the parameters of a dialect type, such as a resource's subtypes.
func (t *Type) Params() []*Type { return t.orNone().params }

// Inputs returns the argument types of a function type.
func (t *Type) Inputs() []*Type { return t.orNone().params }

// Results returns the result types of a function type.
func (t *Type) Results() []*Type { return t.orNone().results }
