package ir

import "strings"

// Resource is one entry of a file's metadata: Section { Group { Key: Value } }. Value is as it was written.
type Resource struct {
	Section, Group, Key, Value string
	// Blob has the bytes of a large one that came in a binary file, as dense ui8. Value then has only their alignment.
	Blob *Attr
}

// Text returns the whole value.
func (r Resource) Text() string {
	if r.Blob == nil {
		return r.Value
	}
	var text strings.Builder
	text.Grow(len(r.Value) + 2*r.Blob.Len())
	text.WriteString(strings.TrimSuffix(r.Value, `"`))
	copies := 1
	if r.Blob.IsSplat() {
		copies = r.Blob.Len()
	}
	for piece := range r.Blob.RawPieces() {
		for i := range copies * len(piece) {
			b := piece[i/copies]
			text.WriteByte(hexDigits[b>>4])
			text.WriteByte(hexDigits[b&15])
		}
	}
	text.WriteByte('"')
	return text.String()
}
