package engine

import (
	"slices"
	"strings"

	"github.com/passlens/passlens/core/catalog"
	"github.com/passlens/passlens/core/read"
	"github.com/passlens/passlens/web/protocol"
)

func kindOf(module *read.Module) protocol.Kind {
	if model := module.Model; model != nil {
		return protocol.Kind{Model: true, HasEnds: model.Nodes != nil, Flattening: model.Flattening}
	}
	return protocol.Kind{Dump: module.Run != nil}
}

// graphDef refuses the request unless the module is one.
func (e *Engine) graphDef() *read.Model {
	if !kindOf(e.run().Module).HasEnds {
		refuse("only a GraphDef has feeds and fetches")
	}
	return e.run().Module.Model
}

func (e *Engine) listNodes(filter string) (nodes protocol.Nodes, _ error) {
	const most = 100
	var constants []read.Node
	words := strings.Fields(strings.ToLower(filter))
	for _, node := range e.graphDef().Nodes {
		if node.Fed {
			nodes.Usual.Feeds = append(nodes.Usual.Feeds, node.Name)
		}
		if node.Fetched {
			nodes.Usual.Fetches = append(nodes.Usual.Fetches, node.Name)
		}
		text := strings.ToLower(node.Name + " " + node.Op)
		switch {
		case strings.HasPrefix(filter, node.Name+":"):
			nodes.Found = append(nodes.Found, read.Node{Name: filter, Op: node.Op})
		case slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) }):
		case node.Op == "Const":
			constants = append(constants, node) // they are many, and seldom wanted
		default:
			nodes.Found = append(nodes.Found, node)
		}
	}
	nodes.Found = append(nodes.Found, constants...)
	nodes.More = max(0, len(nodes.Found)-most)
	nodes.Found = nodes.Found[:len(nodes.Found)-nodes.More]
	return nodes, nil
}

func (e *Engine) tryEnds(ends read.Ends) (protocol.None, error) {
	_, err := e.graphDef().Load(ends)
	return protocol.None{}, err
}

func (e *Engine) exportGraphDef(at protocol.At) (_ protocol.None, err error) {
	m := e.moment(at)
	if m.fault != nil {
		refuse("this step's IR is not valid, so it cannot be exported")
	}
	e.bytes, err = catalog.ExportGraphDef(m.after.Thaw(), false)
	return protocol.None{}, err
}
