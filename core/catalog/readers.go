package catalog

import (
	"github.com/passlens/passlens/core/dump"
	"github.com/passlens/passlens/core/read"
	"github.com/passlens/passlens/core/read/bytecode"
	"github.com/passlens/passlens/core/read/graphdef"
	"github.com/passlens/passlens/core/read/savedmodel"
	"github.com/passlens/passlens/core/read/tflite"
)

// Readers returns the formats that a document can have, in the order in which they are sniffed. A project holds files
// of these formats, so core/project puts its own reader in front.
func Readers() []read.Reader {
	models := read.Models(
		read.Format{Sniff: read.IsBytecode, Open: bytecode.Open},
		read.Format{Sniff: read.IsLite, Open: tflite.Open},
		read.Format{Sniff: read.IsSavedModel, Open: savedmodel.Open},
		read.Format{Sniff: read.IsGraphDef, Open: graphdef.Open},
	)
	return []read.Reader{models, dump.Reader, read.Text}
}
