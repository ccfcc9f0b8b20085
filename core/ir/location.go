package ir

import "strings"

// Pos is a place in the text that was parsed, counted from 1; the zero Pos is nowhere.
type Pos struct{ Line, Col int32 }

// Loc says where an op came from.
type Loc struct {
	Pos
	// Attr is the loc(...) that the text gave, or nil.
	Attr *Attr
}

// LocationForm says how a location is made of its parts.
type LocationForm uint8

// The forms: unknown or "file":1:2; "name" or "name"(part); callsite(part at part); and fused<metadata>[parts].
const (
	PlainLocation LocationForm = iota
	NamedLocation
	CallSiteLocation
	FusedLocation
)

// Location returns a loc(...). The text is that of a plain location, the name of a named one, or the metadata of a fused one.
func Location(form LocationForm, text string, parts ...*Attr) *Attr {
	return internAttr(attrKey{kind: LocationAttr, bits: uint64(form), str: text}, parts, nil)
}

// AppendLocation writes the inside of loc(...), and leaves the writing of each part to appendPart.
func AppendLocation(text []byte, loc *Attr, appendPart func([]byte, *Attr) []byte) []byte {
	switch LocationForm(loc.bits) {
	case NamedLocation:
		if text = AppendQuoted(text, loc.str); len(loc.elems) > 0 {
			text = append(appendPart(append(text, '('), loc.elems[0]), ')')
		}
		return text
	case CallSiteLocation:
		text = appendPart(append(text, "callsite("...), loc.elems[0])
		return append(appendPart(append(text, " at "...), loc.elems[1]), ')')
	case FusedLocation:
		if text = append(text, "fused"...); loc.str != "" {
			text = append(text, "<"+loc.str+">"...)
		}
		text = append(text, '[')
		for i, part := range loc.elems {
			if i > 0 {
				text = append(text, ", "...)
			}
			text = appendPart(text, part)
		}
		return append(text, ']')
	}
	return append(text, loc.str...)
}

func appendWholeLocation(text []byte, loc *Attr) []byte {
	return AppendLocation(text, loc, appendWholeLocation)
}

// Same reports whether two locations print alike.
func (l Loc) Same(other Loc) bool {
	return l.Attr == other.Attr && (l.Attr != nil || l.Pos == other.Pos)
}

// Text returns the inside of the loc(...) that the text gave, or "".
func (l Loc) Text() string {
	if l.Attr == nil {
		return ""
	}
	return string(appendWholeLocation(nil, l.Attr))
}

// Name returns the name of the model's node that the location carries, such as "dense/MatMul", or "".
func (l Loc) Name() string { return locationName(l.Attr) }

func locationName(loc *Attr) string {
	if loc == nil {
		return ""
	}
	// TensorFlow fuses the node's name with a name of the form "OpType:".
	if LocationForm(loc.bits) == NamedLocation && (loc.str == "" || loc.str[len(loc.str)-1] != ':') {
		// TensorFlow adds the node's function after an @, and TensorFlow Lite the nodes that it fused after a semicolon.
		if end := strings.IndexAny(loc.str, "@;"); end > 0 {
			return loc.str[:end]
		}
		return loc.str
	}
	for _, part := range loc.elems {
		if name := locationName(part); name != "" || LocationForm(loc.bits) == CallSiteLocation {
			return name
		}
	}
	return ""
}
