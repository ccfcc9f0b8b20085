package host

import (
	"encoding/hex"

	"github.com/passlens/passlens/web/protocol"
)

// The commands on source files. [Pick] takes "sources" or "source-folder" for them, and leads to a "sources" event.
const (
	// ReadSources reads the files of some names among those on offer. It leaves out any that are too large.
	ReadSources protocol.Method[[]string, []SourceFile] = "readSources"
	// StoreSources deletes the record if it has no files, and LoadSources takes a record's key.
	StoreSources protocol.Method[Sources, none]   = "storeSources"
	LoadSources  protocol.Method[string, Sources] = "loadSources"
	// ListServedSources replies with the files that `passlens serve --source` has for each path, if that is the host.
	ListServedSources protocol.Method[none, map[string]protocol.PathMatch] = "listServedSources"
)

// SourceFile is a file that locations name.
type SourceFile struct {
	Name string `json:"name"`
	Text string `json:"text"`
}

// Sources are those that the user gave a document, whose origin is the Key.
type Sources struct {
	Key   string       `json:"key"`
	Files []SourceFile `json:"files"`
	// Chosen has the user's choice for each path that several files fit.
	Chosen map[string]string `json:"chosen"`
}

// ExampleSourcePath is where the site has the source of an example.
func ExampleSourcePath(name string) SitePath {
	return SitePath{Path: "examples/" + name + ".txt", Name: name}
}

// ServedSourcePath is where the server has a file of its folder of sources.
func ServedSourcePath(name string) SitePath {
	return SitePath{Path: "sources/" + hex.EncodeToString([]byte(name)) + ".txt", Name: name}
}
