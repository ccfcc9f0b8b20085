package tpu

import (
	"testing"

	"github.com/passlens/passlens/core/ir"
)

// Any bytes can be shown as any of the messages, and a sharding that can be read can be named.
func FuzzProtobuf(f *testing.F) {
	f.Add("\n\x04\x02\x01\x01\x02\x10\x01\x18\x02\"\b\x00\x00\x00\x00\x01\x00\x00\x00")
	f.Add("\b\x03\x1a\x02\x01\x02\"\x02\x00\x01")
	f.Add("\n\x10\b\x01\x12\x04\x12\x02\b\x04\x18\x01\"\x04\b\x01\x1a\x00\x18\x02 \x01")
	f.Add("{devices=[2,2]<=[2,2]T(1,0) last_tile_dim_replicate}")
	f.Fuzz(func(t *testing.T, text string) {
		for _, name := range []string{"topology", "metadata"} {
			for _, field := range Decode(name, ir.String(text)) {
				if field.Name == "" {
					t.Fatalf("a field of %s has no name", name)
				}
			}
		}
		if message, ok := ParseMessage(text); ok {
			MetadataText(message)
		}
		if topology, err := ParseTopology(text); err == nil && topology == nil {
			t.Fatal("got neither a topology nor an error")
		}
		if sharding, ok := ParseSharding(text); ok && sharding.String() == "" {
			t.Fatal("a sharding has no text")
		}
	})
}
