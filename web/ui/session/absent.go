package session

import (
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/passlens/passlens/web/ui/host"
	w "github.com/passlens/passlens/web/ui/widget"
)

// askAgain is for stored work whose files were too large to store with it.
func (s *Session) askAgain(opening Opening) {
	s.activity, s.awaited = "", &opening
	s.loadLibrary()
	names := strings.Join(opening.Work.Absent, ", ")
	s.OpenDialog("Open "+names+" again", func() g.Node {
		return g.Group{
			w.Hint("Your work is kept, but " + names + " was too large for the browser to store. " +
				"Choose it, or drop it on the page, to go on where you were."),
			w.Div("actions", w.Button("button primary", func() { s.Pick("file") }, h.AutoFocus(), g.Text("Choose file…"))),
		}
	})
}

// OpenBrought opens the files that the user has dropped or picked. Those that stored work waits for open with it.
func (s *Session) OpenBrought() {
	awaited := s.awaited
	if awaited == nil {
		s.OpenOffered(Opening{})
		return
	}
	Ask(s, host.CompleteWork, awaited.From.Value, func(isComplete bool) {
		s.OpenOffered(w.Choose(isComplete, *awaited, Opening{}))
	})
}
