package graphdef

import (
	"io"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/read/graphdef/proto"
)

// LoneNodes reads NodeDefs that stand in no graph, as those of TensorFlow Lite's Flex ops do.
type LoneNodes struct{ importer *Importer }

// NewLoneNodes is for those of one file of some size.
func NewLoneNodes(size int64) *LoneNodes {
	return &LoneNodes{newGraph(proto.New("GraphDef"), nil, size).NewImporter()}
}

// Attrs returns those of a node in binary form, with the defaults of its op, and the name of that op.
func (l *LoneNodes) Attrs(nodeDef *io.SectionReader) (attrs []ir.NamedAttr, op string, err error) {
	attrs, err = proto.Try(func() []ir.NamedAttr {
		m := proto.Decode("NodeDef", nodeDef)
		op = m.Text("op")
		return l.importer.convertAll("", l.importer.graph.newNode(m.AddText("name", op), nil).attrs)
	})
	return attrs, op, err
}
