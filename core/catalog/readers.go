package catalog

import (
	"github.com/passlens/passlens/core/dump"
	"github.com/passlens/passlens/core/passes"
	"github.com/passlens/passlens/core/read"
)

// Readers returns the formats that a document can have, in the order in which they are sniffed. A project holds files
// of these formats, so core/project puts its own reader in front.
func Readers() []read.Reader {
	models := read.Models(
		read.Format{Sniff: read.IsBytecode, Open: openBytecode},
		read.Format{Sniff: read.IsExported, Open: openBytecode},
		read.Format{Sniff: read.IsLite, Open: openLite},
		read.Format{Sniff: read.IsSavedModel, Open: openSavedModel, Flattening: passes.FreezeModel.Name},
		read.Format{Sniff: read.IsGraphDef, Open: openGraphDef, Flattening: passes.FreezeModel.Name},
	)
	return []read.Reader{models, dump.Reader, read.Text}
}
