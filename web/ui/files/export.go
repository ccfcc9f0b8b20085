// Package files has the ways in which work leaves the page and comes back: files, links and the recent work.
package files

import (
	"bytes"
	"strconv"

	"github.com/passlens/passlens/web/protocol"
	"github.com/passlens/passlens/web/ui/host"
	"github.com/passlens/passlens/web/ui/session"
	w "github.com/passlens/passlens/web/ui/widget"
)

// Links are what the dialogs need of the rest of the page.
type Links struct {
	// Picture returns the graph as SVG, if it is in view.
	Picture func() (svg string, visible bool)
	Visit   func(session.Origin)
}

// Dialogs has the actions of the File and Export menus.
type Dialogs struct {
	s     *session.Session
	links Links
}

// New returns the dialogs.
func New(s *session.Session, links Links) *Dialogs { return &Dialogs{s, links} }

// SaveProject hands the user the project file.
func (d *Dialogs) SaveProject() {
	session.Download(d.s, protocol.Save, d.s.View(), d.s.FileName(".passlens"))
}

// ExportPage hands the user the project as one HTML file.
func (d *Dialogs) ExportPage() {
	name := d.s.FileName(".html")
	session.AskBytes(d.s, protocol.Save, d.s.View(), func(saved []byte) { d.s.Deliver(host.DownloadHTML, name, saved) })
}

// ExportText hands the user the step in view as MLIR, or as HLO.
func (d *Dialogs) ExportText() {
	d.noteOldExport()
	name := d.stepFileName("")
	session.AskBytes(d.s, protocol.Export, d.s.View().At, func(text []byte) {
		isHLO := bytes.HasPrefix(text, []byte("HloModule"))
		d.s.Deliver(host.Download, name+w.Choose(isHLO, ".hlo", ".mlir"), text)
	})
}

// ExportGraphDef hands the user the step in view as a graph that TensorFlow loads.
func (d *Dialogs) ExportGraphDef() {
	d.noteOldExport()
	session.Download(d.s, protocol.ExportGraphDef, d.s.View().At, d.stepFileName(".pb"))
}

// ExportSVG hands the user the graph.
func (d *Dialogs) ExportSVG() { d.exportPicture(host.Download, ".svg") }

// ExportPNG hands the user the graph as pixels.
func (d *Dialogs) ExportPNG() { d.exportPicture(host.DownloadPNG, ".png") }

func (d *Dialogs) exportPicture(how protocol.Method[string, protocol.None], extension string) {
	svg, visible := d.links.Picture()
	if !visible {
		d.s.Warn("Show the graph first; it is exported as you have folded and coloured it.")
		return
	}
	d.noteOldExport()
	d.s.Deliver(how, d.stepFileName(extension), []byte(svg))
}

func (d *Dialogs) stepFileName(extension string) string {
	return d.s.FileName("." + strconv.Itoa(d.s.View().Step) + extension)
}

// noteOldExport says so if what is exported is not of the text as it stands.
func (d *Dialogs) noteOldExport() {
	if d.s.InputFault() != nil {
		d.s.Warn("The input has a parse error, so this export is of the last text that parsed.")
	}
}
