package host

import (
	"net/url"

	"github.com/passlens/passlens/core/project"
	"github.com/passlens/passlens/web/protocol"
	"github.com/passlens/passlens/web/scene/display"
)

type none = protocol.None

// The commands on the page itself.
const (
	Patch protocol.Method[PanelHTML, none] = "patch"
	// SetFlags sets data attributes of the root, for the styles.
	SetFlags   protocol.Method[map[string]string, none] = "setFlags"
	SetStyles  protocol.Method[[]display.Style, none]   = "setStyles"
	SetAddress protocol.Method[Address, none]           = "setAddress"
	Focus      protocol.Method[string, none]            = "focus"
	// RequestFrame leads to a "frame" event.
	RequestFrame protocol.Method[none, none] = "requestFrame"
	Restart      protocol.Method[none, none] = "restart"
	// Wait replies after so many milliseconds.
	Wait protocol.Method[int, none] = "wait"
	// Report writes an error to the console.
	Report protocol.Method[string, none] = "report"
	// OpenTab replies whether the browser allowed it.
	OpenTab protocol.Method[string, bool] = "openTab"
)

// The commands that choose the files which the next [protocol.Open] takes.
const (
	// Pick takes "file" or "folder" and leads to a "files" event, or takes "data" and leads to a "data" event.
	// "other-file" and "other-folder" lead to an "other" event.
	Pick      protocol.Method[string, none]   = "pick"
	OfferPath protocol.Method[SitePath, none] = "offerPath"
	// OfferBytes takes the name.
	OfferBytes   protocol.Method[string, none] = "offerBytes"
	OfferLink    protocol.Method[string, none] = "offerLink"
	OfferWork    protocol.Method[string, Work] = "offerWork"
	OfferCurrent protocol.Method[none, none]   = "offerCurrent"
	// CompleteWork offers a stored work's files with those on offer in place of the absent ones, and replies whether
	// they are that. It takes the work's ID.
	CompleteWork protocol.Method[string, bool] = "completeWork"
	// ReadData replies with the bytes of the file that a "data" or an "arguments" event has told of.
	ReadData protocol.Method[none, none] = "readData"
)

// The commands on the site and on what the browser stores.
const (
	// ListSite takes "examples" or "lessons".
	ListSite       protocol.Method[string, []protocol.Example]  = "listSite"
	ReadSiteText   protocol.Method[SitePath, string]            = "readSiteText"
	RenderMarkdown protocol.Method[[]string, map[string]string] = "renderMarkdown"
	Keep           protocol.Method[Setting, none]               = "keep"
	Recall         protocol.Method[string, string]              = "recall"
	ListWorks      protocol.Method[none, []Work]                = "listWorks"
	// Autosave replies with the ID of the record.
	Autosave   protocol.Method[Work, string] = "autosave"
	DeleteWork protocol.Method[string, none] = "deleteWork"
)

// The commands that hand something to the user. The first four take bytes, with the file's name or the longest link.
const (
	Download     protocol.Method[string, none] = "download"
	DownloadPNG  protocol.Method[string, none] = "downloadPNG"
	DownloadHTML protocol.Method[string, none] = "downloadHTML"
	MakeLink     protocol.Method[int, string]  = "makeLink"
	Copy         protocol.Method[string, none] = "copy"
)

// The commands on the editor.
const (
	ShowText protocol.Method[TextView, *ShownText] = "showText"
	MarkKin  protocol.Method[[]protocol.ID, none]  = "markKin"
	// SelectText replies whether the text in view has the op.
	SelectText protocol.Method[protocol.ID, bool]     = "selectText"
	MarkText   protocol.Method[*protocol.Fault, none] = "markText"
)

// The commands on the editor of scripts.
const (
	ShowScript  protocol.Method[ScriptView, none] = "showScript"
	FocusScript protocol.Method[none, none]       = "focusScript"
)

// ScriptView is what that editor is to show. Its fault is zero if there is none.
type ScriptView struct {
	Document int            `json:"document"`
	Name     string         `json:"name"`
	Text     string         `json:"text"`
	Fault    protocol.Fault `json:"fault"`
}

// PanelHTML is the content of an element of index.html.
type PanelHTML struct {
	ID   string `json:"id"`
	HTML string `json:"html"`
}

// Setting outlasts the page.
type Setting struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// Address replaces the tab's address, or with Push follows it.
type Address struct {
	Fragment string `json:"fragment"`
	Title    string `json:"title"`
	Push     bool   `json:"push"`
}

// SitePath is a file of the site, with the name that the user knows it by.
type SitePath struct {
	Path string `json:"path"`
	Name string `json:"name"`
}

// ExamplePath is the project of an example or of a pass.
func ExamplePath(name string) SitePath {
	return SitePath{Path: "examples/" + url.PathEscape(name) + ".passlens", Name: name}
}

// Work is an autosave.
type Work struct {
	ID   string         `json:"id,omitempty"`
	Name string         `json:"name"`
	Plan project.Plan   `json:"plan"`
	Undo []project.Plan `json:"undo,omitempty"`
	Redo []project.Plan `json:"redo,omitempty"`
	When string         `json:"when,omitempty"`
	// Server is the mark of the served paths that the work follows, or empty.
	Server string `json:"server,omitempty"`
	// Absent names the files that were too large to store.
	Absent []string `json:"absent,omitempty"`
	// Drafts are those of version 1 that have found no step yet.
	Drafts [][2]string `json:"drafts,omitempty"`
}

// ShownText is what the editor has been given.
type ShownText struct {
	// Outdated says that the step has changed since its draft was begun.
	Outdated bool
	Excerpt  *protocol.Excerpt
}

// TextView is what the editor is to show.
type TextView struct {
	Request  protocol.PrintRequest `json:"request"`
	Editable bool                  `json:"editable"`
	Wrap     bool                  `json:"wrap"`
	Keep     bool                  `json:"keep"`
	Draft    project.Draft         `json:"draft,omitzero"`
}
