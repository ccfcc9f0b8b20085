package catalog

import (
	"github.com/passlens/passlens/core/dump"
	"github.com/passlens/passlens/core/read"
)

// Readers returns the formats that a document can have, in the order in which they are sniffed. A project holds files
// of these formats, so core/project puts its own reader in front.
func Readers() []read.Reader {
	return []read.Reader{dump.Reader, read.Text}
}
