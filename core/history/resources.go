package history

import (
	"slices"
	"strings"

	"github.com/passlens/passlens/core/ir"
)

// ChangedBlobs holds the keys of the dense resources that have other bytes in one snapshot than in another.
type ChangedBlobs map[string]bool

// CompareBlobs finds the blobs that both snapshots have, and that differ.
func CompareBlobs(before, after *ir.Snapshot) ChangedBlobs {
	if before.Trailer == after.Trailer || before.Trailer == nil || after.Trailer == nil {
		return nil
	}
	earlier := map[string]ir.Resource{}
	for _, resource := range before.Trailer.Resources {
		if resource.Group == "builtin" {
			earlier[resource.Key] = resource
		}
	}
	changed := ChangedBlobs{}
	for _, resource := range after.Trailer.Resources {
		was, existed := earlier[resource.Key]
		if existed && resource.Group == "builtin" && was != resource && was.Text() != resource.Text() {
			changed[strings.Trim(resource.Key, `"`)] = true
		}
	}
	return changed
}

// UsedBy reports whether an op's own attributes name one of the blobs.
func (c ChangedBlobs) UsedBy(node *ir.Node) bool {
	if len(c) == 0 {
		return false
	}
	for _, attr := range node.Attrs {
		if slices.ContainsFunc(BlobKeys(attr.Value.Brief()), func(key string) bool { return c[key] }) {
			return true
		}
	}
	return false
}

// BlobKeys returns those of the dense resources that the text of an attribute names.
func BlobKeys(text string) []string {
	return ir.Map(strings.Split(text, "dense_resource<")[1:], func(use string) string {
		key, _, _ := strings.Cut(use, ">")
		return strings.Trim(key, `"\`)
	})
}
