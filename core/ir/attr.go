package ir

import (
	"hash/maphash"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/passlens/passlens/core/affine"
)

// AttrKind says which accessors of an Attr have a meaning.
type AttrKind uint8

// The kinds of attribute. A bool is an IntAttr of type i1.
const (
	NoAttr AttrKind = iota
	UnitAttr
	IntAttr
	FloatAttr
	StringAttr
	TypeAttr
	ArrayAttr
	DictAttr
	SymbolAttr
	DenseAttr        // dense<...> of numbers
	DenseStringsAttr // dense<...> of strings
	DenseArrayAttr   // array<i32: ...>
	ShapeAttr        // #tf_type.shape<...>
	FuncAttr         // #tf_type.func<@name, {...}>
	AffineMapAttr
	AffineSetAttr
	StridedAttr
	LocationAttr
	OpaqueAttr // keeps its text, and its type if it has one
)

// Attr is an interned attribute. Its accessors return zero values for nil and for an attribute of another kind.
type Attr struct {
	attrKey
	hash   uint64
	elems  []*Attr
	dict   Attrs
	text   atomic.Pointer[string]
	affine atomic.Pointer[affine.Set]
	// weights is nil unless the attribute is dense and large.
	weights *weights
}

type attrKey struct {
	kind AttrKind
	typ  *Type
	bits uint64
	str  string
}

var attrs internTable[Attr]

func internAttr(key attrKey, elems []*Attr, dict Attrs) *Attr {
	hash := mix(maphash.String(hashSeed, key.str), uint64(key.kind))
	hash = mix(mix(hash, key.bits), key.typ.orNone().hash)
	for _, elem := range elems {
		hash = mix(hash, elem.hash)
	}
	for _, entry := range dict {
		hash = mix(mix(hash, entry.Value.hash), maphash.String(hashSeed, entry.Name))
	}
	isWanted := func(a *Attr) bool {
		return a.attrKey == key && slices.Equal(a.elems, elems) && slices.Equal(a.dict, dict)
	}
	return attrs.intern(hash, isWanted, func() *Attr {
		// Another document may come to share the attribute, so it must not point into the text of this one.
		a := &Attr{attrKey: key, hash: hash, elems: slices.Clip(slices.Clone(elems)), dict: dict}
		a.str = strings.Clone(key.str)
		for i := range dict {
			dict[i].Name = strings.Clone(dict[i].Name)
		}
		return a
	})
}

func leafAttr(key attrKey) *Attr { return internAttr(key, nil, nil) }

// Unit is the attribute that only says that it is there.
var Unit = leafAttr(attrKey{kind: UnitAttr})

// Bool returns true or false.
func Bool(value bool) *Attr {
	if value {
		return Int(I1, 1)
	}
	return Int(I1, 0)
}

// Int returns an integer of an integer or index type.
func Int(t *Type, value int64) *Attr { return Scalar(t, uint64(value)) }

// Int32 returns an i32.
func Int32[N int | int32 | int64](value N) *Attr { return Int(I32, int64(value)) }

// Int64 returns an i64.
func Int64[N int | int32 | int64](value N) *Attr { return Int(I64, int64(value)) }

// Float returns value, rounded to float type t.
func Float(t *Type, value float64) *Attr { return Scalar(t, t.FloatToBits(value)) }

// Scalar returns the integer or float of type t that has these bits.
func Scalar(t *Type, bits uint64) *Attr {
	kind := IntAttr
	if t.IsFloat() {
		kind = FloatAttr
	}
	return leafAttr(attrKey{kind: kind, typ: t, bits: truncate(t, bits)})
}

func truncate(t *Type, bits uint64) uint64 { return bits & (1<<t.width - 1) }

// intFromBits extends the sign, unless t is unsigned or i1.
func intFromBits(t *Type, bits uint64) int64 {
	if t == I1 || t.IsUnsigned() {
		return int64(bits)
	}
	return int64(bits) << (64 - t.width) >> (64 - t.width)
}

// String returns a string attribute.
func String(value string) *Attr { return leafAttr(attrKey{kind: StringAttr, str: value}) }

// TypedString returns `"value" : t`.
func TypedString(value string, t *Type) *Attr {
	return leafAttr(attrKey{kind: StringAttr, str: value, typ: t})
}

// OfType returns a type as an attribute.
func OfType(t *Type) *Attr { return leafAttr(attrKey{kind: TypeAttr, typ: t}) }

// Array returns [elems...].
func Array(elems ...*Attr) *Attr { return internAttr(attrKey{kind: ArrayAttr}, elems, nil) }

// IntArray returns an array of i64.
func IntArray[N int | int32 | int64](values ...N) *Attr { return Array(Map(values, Int64[N])...) }

// StringArray returns an array of strings.
func StringArray(values ...string) *Attr { return Array(Map(values, String)...) }

// Dict returns a dictionary; entries without a value are left out.
func Dict(entries ...NamedAttr) *Attr {
	return internAttr(attrKey{kind: DictAttr}, nil, MakeAttrs(entries...))
}

// Symbol returns @name, or @name::@nested.
func Symbol(name string, nested ...string) *Attr {
	return internAttr(attrKey{kind: SymbolAttr, str: name}, Map(nested, String), nil)
}

// Shape returns the #tf_type.shape of a shaped type.
func Shape(of *Type) *Attr { return leafAttr(attrKey{kind: ShapeAttr, typ: of.WithElem(None)}) }

// Func returns #tf_type.func<symbol, dict>.
func Func(symbol, dict *Attr) *Attr {
	return internAttr(attrKey{kind: FuncAttr}, []*Attr{symbol, dict}, nil)
}

// Opaque returns an attribute of which only the text is known. With a type it prints as `text : t`.
func Opaque(text string, t *Type) *Attr {
	return leafAttr(attrKey{kind: OpaqueAttr, str: text, typ: t})
}

// Map returns f of each item.
func Map[From, To any](items []From, f func(From) To) []To {
	mapped := make([]To, len(items))
	for i, item := range items {
		mapped[i] = f(item)
	}
	return mapped
}

var noAttr Attr

func (a *Attr) orNone() *Attr {
	if a == nil {
		return &noAttr
	}
	return a
}

// Kind returns the kind of a.
func (a *Attr) Kind() AttrKind { return a.orNone().kind }

// Type returns the type of a number or of dense elements, or the type that a TypeAttr holds. For a ShapeAttr it is a
// tensor of that shape.
func (a *Attr) Type() *Type { return a.orNone().typ }

// Str returns the value of a string, the name in a symbol reference, or the text of an opaque attribute.
func (a *Attr) Str() string {
	switch a.Kind() {
	case StringAttr, SymbolAttr, OpaqueAttr:
		return a.str
	}
	return ""
}

// Bool reports whether a is an integer other than zero.
func (a *Attr) Bool() bool { return a.Int() != 0 }

// Int returns the value of an integer.
func (a *Attr) Int() int64 { return a.IntOr(0) }

// IntOr returns the value of an integer, and fallback if a is none.
func (a *Attr) IntOr(fallback int64) int64 {
	if a.Kind() != IntAttr {
		return fallback
	}
	return intFromBits(a.typ, a.bits)
}

// Float returns the value of a float or an integer.
func (a *Attr) Float() float64 {
	if a.Kind() != FloatAttr {
		return float64(a.Int())
	}
	return a.typ.FloatFromBits(a.bits)
}

// Elems returns the members of an array, the nested names of a symbol, or the symbol and dictionary of a FuncAttr.
// The caller must not change them.
func (a *Attr) Elems() []*Attr { return a.orNone().elems }

// Entries returns the entries of a dictionary.
func (a *Attr) Entries() Attrs { return a.orNone().dict }

// Get returns one entry of a dictionary, or nil.
func (a *Attr) Get(name string) *Attr { return a.Entries().Get(name) }

// NamedAttr is an entry of a dictionary.
type NamedAttr struct {
	Name  string
	Value *Attr
}

// Named makes an entry.
func Named(name string, value *Attr) NamedAttr { return NamedAttr{name, value} }

// Attrs is a dictionary sorted by name. It is never changed in place, so ops and snapshots share it.
type Attrs []NamedAttr

// MakeAttrs sorts entries. Of two with one name the later wins, and those without a value are left out.
func MakeAttrs(entries ...NamedAttr) Attrs {
	if len(entries) == 0 {
		return nil
	}
	sorted := slices.Clone(entries)
	slices.SortStableFunc(sorted, func(a, b NamedAttr) int { return strings.Compare(a.Name, b.Name) })
	kept := sorted[:0]
	for i, entry := range sorted {
		if entry.Value != nil && (i+1 == len(sorted) || sorted[i+1].Name != entry.Name) {
			kept = append(kept, entry)
		}
	}
	return slices.Clip(kept)
}

// Get returns the value of name, or nil.
func (d Attrs) Get(name string) *Attr {
	for i := range d {
		if d[i].Name == name {
			return d[i].Value
		}
	}
	return nil
}

// With returns d with name set to value, or without name if value is nil.
func (d Attrs) With(name string, value *Attr) Attrs {
	if d.Get(name) == value {
		return d
	}
	at, found := slices.BinarySearchFunc(d, name, func(e NamedAttr, name string) int { return strings.Compare(e.Name, name) })
	rest := d[at:]
	if found {
		rest = rest[1:]
	}
	if value == nil {
		return slices.Clip(slices.Concat(d[:at], rest))
	}
	return slices.Clip(slices.Concat(d[:at], Attrs{{name, value}}, rest))
}

// Without returns d less some names.
func (d Attrs) Without(names ...string) Attrs {
	for _, name := range names {
		d = d.With(name, nil)
	}
	return d
}
