package ir

import (
	"slices"
	"strconv"
	"strings"
)

// hexThreshold is the number of elements above which dense numbers print as one hex string.
const hexThreshold = 100

const hexDigits = "0123456789ABCDEF"

// String returns a as MLIR prints it.
func (a *Attr) String() string {
	if a == nil {
		return ""
	}
	if cached := a.text.Load(); cached != nil {
		return *cached
	}
	text := string(a.append(nil))
	if a.weights == nil {
		a.text.Store(&text)
	}
	return text
}

// AppendTo appends what String returns, without a copy of large weights.
func (a *Attr) AppendTo(text []byte) []byte {
	if a.IsWeights() {
		return a.append(text)
	}
	return append(text, a.String()...)
}

// Bare returns a without the type that follows it.
func (a *Attr) Bare() string {
	if a.Kind() == TypeAttr {
		return a.String()
	}
	return strings.TrimSuffix(a.String(), " : "+a.Type().String())
}

func (a *Attr) append(text []byte) []byte {
	switch a.kind {
	case UnitAttr:
		return append(text, "unit"...)
	case TypeAttr:
		return append(text, a.typ.text...)
	case ArrayAttr:
		return a.appendArray(text)
	case DictAttr:
		return append(AppendEntries(append(text, '{'), a.dict), '}')
	case SymbolAttr:
		text = AppendName(append(text, '@'), a.str)
		for _, nested := range a.elems {
			text = AppendName(append(text, "::@"...), nested.str)
		}
		return text
	case DenseArrayAttr:
		text = append(append(text, "array<"...), a.typ.elem.text...)
		separator := ": "
		for i := range a.Len() {
			text, separator = a.appendElement(append(text, separator...), i), ", "
		}
		return append(text, '>')
	case ShapeAttr:
		dimensions := strings.TrimSuffix(strings.TrimSuffix(strings.TrimPrefix(a.typ.text, "tensor<"), "none>"), "x")
		return append(text, "#tf_type.shape<"+dimensions+">"...)
	case FuncAttr:
		return append(text, "#tf_type.func<"+a.elems[0].String()+", "+a.elems[1].String()+">"...)
	case LocationAttr:
		return append(appendWholeLocation(append(text, "loc("...), a), ')')
	case IntAttr, FloatAttr:
		if text = appendNumber(text, a.typ, a.bits); a.typ == I1 {
			return text
		}
	case StringAttr:
		text = AppendQuoted(text, a.str)
	case DenseAttr, DenseStringsAttr:
		text = append(a.appendElements(append(text, "dense<"...)), '>')
	default:
		text = append(text, a.str...)
	}
	if a.typ != nil {
		text = append(append(text, " : "...), a.typ.text...)
	}
	return text
}

func (a *Attr) appendArray(text []byte) []byte {
	text = append(text, '[')
	for i, elem := range a.elems {
		if i > 0 {
			text = append(text, ", "...)
		}
		isDefault := elem.kind == IntAttr && elem.typ == I64 ||
			elem.kind == FloatAttr && elem.typ == F64 && !strings.HasPrefix(elem.String(), "0x")
		if isDefault {
			text = append(text, elem.Bare()...)
		} else {
			text = append(text, elem.String()...)
		}
	}
	return append(text, ']')
}

func appendNumber(text []byte, t *Type, bits uint64) []byte {
	switch {
	case t == I1:
		return strconv.AppendBool(text, bits != 0)
	case t.IsFloat():
		return append(text, formatFloatBits(t, bits)...)
	case t.IsUnsigned():
		return strconv.AppendUint(text, bits, 10)
	}
	return strconv.AppendInt(text, intFromBits(t, bits), 10)
}

func (a *Attr) appendElement(text []byte, i int) []byte {
	switch elem := a.typ.elem; {
	case a.kind == DenseStringsAttr:
		return AppendQuoted(text, a.elems[i].str)
	case elem.kind == ComplexKind:
		text = appendNumber(append(text, '('), elem.elem, a.bitsAt(2*i))
		return append(appendNumber(append(text, ','), elem.elem, a.bitsAt(2*i+1)), ')')
	default:
		return appendNumber(text, elem, a.bitsAt(i))
	}
}

func (a *Attr) appendElements(text []byte) []byte {
	switch {
	case a.IsSplat():
		return a.appendElement(text, 0)
	case a.Len() == 0:
		return text
	case a.kind == DenseAttr && a.Len() > hexThreshold:
		return a.appendHex(text)
	}
	next := 0
	var nest func(shape []int64)
	nest = func(shape []int64) {
		if len(shape) == 0 {
			text = a.appendElement(text, next)
			next++
			return
		}
		text = append(text, '[')
		for i := range shape[0] {
			if i > 0 {
				text = append(text, ", "...)
			}
			nest(shape[1:])
		}
		text = append(text, ']')
	}
	nest(a.typ.shape)
	return text
}

func (a *Attr) appendHex(text []byte) []byte {
	raw := a.Raw()
	if a.typ.elem == I1 && a.bits != bytePerBool {
		packed := make([]byte, (len(raw)+7)/8)
		for i := range len(raw) {
			packed[i/8] |= raw[i] << (i % 8)
		}
		raw = string(packed)
	}
	text = append(slices.Grow(text, 2*len(raw)+len(a.typ.text)+16), `"0x`...)
	for i := range len(raw) {
		text = append(text, hexDigits[raw[i]>>4], hexDigits[raw[i]&15])
	}
	return append(text, '"')
}

// AppendEntries writes the inside of a dictionary.
func AppendEntries(text []byte, entries []NamedAttr) []byte {
	for i, entry := range entries {
		if i > 0 {
			text = append(text, ", "...)
		}
		if text = AppendName(text, entry.Name); entry.Value != Unit {
			text = append(append(text, " = "...), entry.Value.String()...)
		}
	}
	return text
}

// AppendName writes name bare if it is an identifier, and in quotes otherwise.
func AppendName(text []byte, name string) []byte {
	bare := name != ""
	for i := 0; bare && i < len(name); i++ {
		c := name[i]
		bare = 'a' <= c|32 && c|32 <= 'z' || c == '_' || i > 0 && ('0' <= c && c <= '9' || c == '$' || c == '.')
	}
	if bare {
		return append(text, name...)
	}
	return AppendQuoted(text, name)
}

// AppendQuoted writes a string literal with MLIR's escapes.
func AppendQuoted(text []byte, value string) []byte {
	text = append(text, '"')
	for i := range len(value) {
		switch c := value[i]; {
		case c == '\\':
			text = append(text, `\\`...)
		case c == '"' || c < ' ' || c > '~':
			text = append(text, '\\', hexDigits[c>>4], hexDigits[c&15])
		default:
			text = append(text, c)
		}
	}
	return append(text, '"')
}
