package compare

import (
	"hash/maphash"
	"regexp"
	"strings"

	"github.com/passlens/passlens/core/history"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/syntax"
)

// hash is only compared within one process, so no result depends on the seed.
type hash uint64

var seed = maphash.MakeSeed()

func hashOf(text string) hash { return hash(maphash.String(seed, text)) }

func (h hash) and(more hash) hash {
	h = (h ^ more) * 0x9e3779b97f4a7c15
	return h ^ h>>31 + 0x632be59bd9b4e019
}

// hasher hashes the parts of one snapshot by what they say, and not by what they are called.
type hasher struct {
	attrs map[*ir.Attr]hash
	types map[*ir.Type]hash
	// blobs has the hash of each dense resource, by its key.
	blobs map[string]hash
}

func newHasher(snapshot *ir.Snapshot) *hasher {
	h := &hasher{attrs: map[*ir.Attr]hash{}, types: map[*ir.Type]hash{}, blobs: map[string]hash{}}
	if snapshot.Trailer == nil {
		return h
	}
	for _, resource := range snapshot.Trailer.Resources {
		if resource.Group == "builtin" {
			h.blobs[strings.Trim(resource.Key, `"`)] = hashOf(resource.Text())
		}
	}
	return h
}

// content stands for what an op says by itself: its name, its attributes and the types of its results.
func (h *hasher) content(node *ir.Node) hash {
	sum := hashOf(node.Name()).and(h.entries(node.Attrs))
	for _, result := range node.Results {
		sum = sum.and(h.ofType(result.Type))
	}
	return sum
}

func (h *hasher) ofType(t *ir.Type) hash {
	sum, known := h.types[t]
	if !known {
		sum = hashOf(t.String())
		h.types[t] = sum
	}
	return sum
}

func (h *hasher) entries(attrs ir.Attrs) (sum hash) {
	for _, attr := range attrs {
		sum = sum.and(hashOf(attr.Name)).and(h.entry(attr))
	}
	return sum
}

func (h *hasher) entry(attr ir.NamedAttr) hash {
	sum, known := h.attrs[attr.Value]
	switch {
	case known:
		return sum
	case attr.Name == syntax.FormAttr:
		sum = h.text(bareForm(attr.Value.Str()))
	default:
		sum = h.attr(attr.Value)
	}
	h.attrs[attr.Value] = sum
	return sum
}

func (h *hasher) attr(value *ir.Attr) hash {
	sum := hash(value.Kind())
	switch value.Kind() {
	case ir.LocationAttr:
		return sum
	case ir.DictAttr:
		return sum.and(h.entries(value.Entries()))
	case ir.DenseAttr:
		if value.IsWeights() {
			return h.ofType(value.Type()).and(hashOf(value.WeightsName()))
		}
		return h.ofType(value.Type()).and(hashOf(value.Raw()))
	case ir.ArrayAttr:
		for _, element := range value.Elems() {
			sum = sum.and(h.attr(element))
		}
		return sum
	}
	return h.text(value.String())
}

// text also takes in the bytes of the resources that it names.
func (h *hasher) text(text string) hash {
	sum := hashOf(text)
	if len(h.blobs) == 0 {
		return sum
	}
	for _, key := range history.BlobKeys(text) {
		sum = sum.and(h.blobs[key])
	}
	return sum
}

// namesAndLocations matches those of the arguments in a [syntax.FormAttr].
var namesAndLocations = regexp.MustCompile("`[^`]*`| *\\{loc\\d+\\}")

func bareForm(form string) string {
	if !strings.Contains(form, "`") && !strings.Contains(form, "{loc") {
		return form
	}
	return namesAndLocations.ReplaceAllLiteralString(form, "")
}
