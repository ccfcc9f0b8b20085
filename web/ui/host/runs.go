package host

import "github.com/passlens/passlens/web/protocol"

// The commands on the sets of files of a document.
const (
	// OfferSets chooses the files of the next [protocol.Open] or [protocol.Reopen].
	OfferSets protocol.Method[[]FileSet, none] = "offerSets"
	// Watch drops the watches of the last document, and begins those of the open one. Each leads to a "watching" event,
	// and then to "rewritten" events, whose Value is the set.
	Watch protocol.Method[Watching, none] = "watch"
	// KeepEarlier sets aside the files that a set had before the last Reopen, and replies whether it could.
	KeepEarlier protocol.Method[string, bool] = "keepEarlier"
)

// FileSet says where the files of a set come from.
type FileSet struct {
	Name string `json:"name"`
	From Supply `json:"from"`
	// Of is the open set whose files are taken, or the name of a served file.
	Of string `json:"of"`
}

// Supply is a place that has files.
type Supply string

// The supplies.
const (
	FromOpen      Supply = "open"
	FromPicked    Supply = "picked"
	FromRewritten Supply = "rewritten"
	FromEarlier   Supply = "earlier"
	FromServer    Supply = "server"
)

// Watching says whether the server is asked for changes.
type Watching struct {
	// Served says that the document has just come from it.
	Served bool `json:"served"`
	// Server is the mark of the paths that stored work was watching, or empty.
	Server string `json:"server"`
}
