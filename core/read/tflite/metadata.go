package tflite

import (
	"encoding/binary"

	"github.com/passlens/passlens/core/ir"
)

// metadata returns the model's as a dictionary or nil, less the entries that become part of the program.
func (m *model) metadata() *ir.Attr {
	var entries []ir.NamedAttr
	seen := map[string]bool{"": true}
	for _, entry := range m.root.tables(modelMetadata, "metadata entry").all() {
		name := entry.string(metadataName)
		if seen[name] {
			continue
		}
		seen[name] = true
		data := m.buffer(entry, metadataBuffer)
		switch name {
		case "model_control_dependencies":
			m.controlEdges = m.parseControlEdges(data)
		case "keep_stablehlo_constant":
			m.keepsStableHLO = true
			entries = append(entries, ir.Named(name, ir.String("true")))
		default:
			entries = append(entries, ir.Named(name, m.blob(data, ir.String)))
		}
	}
	if entries == nil {
		return nil
	}
	return ir.Dict(entries...)
}

// maxHeldBytes is the size past which bytes of unknown meaning stay in the file.
const maxHeldBytes = 1 << 20

// blob returns a few bytes in some form, and many as dense elements.
func (m *model) blob(data span, form func(bytes string) *ir.Attr) *ir.Attr {
	if data.size > maxHeldBytes {
		return m.stored(ir.Tensor(ir.UnsignedType(8), data.size), data)
	}
	return form(string(m.bytes(data)))
}

// controlEdge says that one operator of a subgraph runs before another.
type controlEdge struct{ from, to int64 }

// parseControlEdges reads varints: a version, and for each subgraph a list of pairs.
func (m *model) parseControlEdges(data span) [][]controlEdge {
	const version = 1
	rest := m.bytes(data)
	next := func() int64 {
		value, size := binary.Uvarint(rest)
		if size <= 0 || value >= 1<<32 {
			m.failf(data.at+data.size-int64(len(rest)), "the control dependencies are cut off or corrupt")
		}
		rest = rest[size:]
		return int64(value)
	}
	nextSigned := func() int64 {
		zigzag := next()
		return zigzag>>1 ^ -(zigzag & 1)
	}
	if found := next(); found != version {
		m.failf(data.at, "the control dependencies are of version %d, and only version %d can be read", found, version)
	}
	var bySubgraph [][]controlEdge
	for range next() {
		var edges []controlEdge
		for range next() {
			edges = append(edges, controlEdge{from: nextSigned(), to: nextSigned()})
		}
		bySubgraph = append(bySubgraph, edges)
	}
	return bySubgraph
}
