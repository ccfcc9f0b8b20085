// Package lesson is the panel that leads through a lesson, and opens the documents that its pages are about.
package lesson

import (
	"cmp"
	"net/url"

	"github.com/passlens/passlens/core/lesson"
	"github.com/passlens/passlens/core/project"
	"github.com/passlens/passlens/web/protocol"
	"github.com/passlens/passlens/web/ui/host"
	"github.com/passlens/passlens/web/ui/session"
	w "github.com/passlens/passlens/web/ui/widget"
)

// fileLesson is the name of the lesson that was last opened from a file, and fileSetting holds its text.
const fileLesson, fileSetting = "file", "lesson-file"

// Links are what a lesson needs of the rest of the page.
type Links struct {
	Visit func(session.Origin)
	// Begun is called when a lesson has been read, and Staged to set the rest of a scene.
	Begun  func()
	Staged func(protocol.Scene)
}

// Panel outlasts the documents that the lesson opens.
type Panel struct {
	s     *session.Session
	links Links
	course
}

// course is a lesson and the user's way through it. Its name is empty if there is none.
type course struct {
	content protocol.Lesson
	name    string
	page    int
	// html holds the lesson's Markdown, rendered.
	html   map[string]string
	solved []bool
	// refusal is why the last attempt at the page's task failed.
	refusal protocol.Grading
	// left has the work on each source that the user has turned away from.
	left map[int]project.Plan
	// scene is to be shown once the pipeline has run.
	scene *protocol.Scene
}

// New returns the panel, without a lesson.
func New(s *session.Session, links Links) *Panel { return &Panel{s: s, links: links} }

// Name is that of the open lesson, or "".
func (p *Panel) Name() string { return p.name }

// Page is the one in view, counted from 0.
func (p *Panel) Page() int { return p.page }

// SetPage opens nothing, and says whether the page is about another document than the last.
func (p *Panel) SetPage(page int) (otherSource bool) {
	if p.name == "" {
		return false
	}
	pages, was := p.content.Pages, p.page
	p.page = min(max(0, page), len(pages)-1)
	return pages[p.page].Source != pages[was].Source
}

// Drop puts the lesson away, for a document that is about to take the place of its own.
func (p *Panel) Drop() { p.course = course{} }

// Load reads a lesson and calls then, also if that fails.
func (p *Panel) Load(name string, then func()) {
	p.s.SetActivity(session.Loading)
	read := func(r session.Result[string]) {
		if r.Fault != nil {
			p.s.Warn("Could not open the lesson: " + r.Fault.Message)
			then()
			return
		}
		p.read(name, r.Value, then, then)
	}
	if name == fileLesson {
		session.Exchange(p.s, host.Recall, fileSetting, nil, read)
		return
	}
	file := host.SitePath{Path: "lessons/" + url.PathEscape(name) + ".md", Name: name}
	session.Exchange(p.s, host.ReadSiteText, file, nil, read)
}

// OpenFile begins a lesson of the user's own.
func (p *Panel) OpenFile(text string) { p.read(fileLesson, text, p.reset, func() {}) }

func (p *Panel) read(name, text string, begun, failed func()) {
	session.Exchange(p.s, protocol.ReadLesson, text, nil, func(r session.Result[protocol.Lesson]) {
		if r.Fault != nil {
			p.s.Warn("Could not open the lesson. " + w.FaultText(r.Fault))
			failed()
			return
		}
		p.begin(name, r.Value, func() {
			if name == fileLesson {
				session.Tell(p.s, host.Keep, host.Setting{Name: fileSetting, Value: text})
			}
			begun()
		})
	})
}

func (p *Panel) begin(name string, content protocol.Lesson, then func()) {
	var texts []string
	for _, page := range content.Pages {
		texts = append(texts, page.Text)
		if page.Task != nil {
			texts = append(texts, page.Task.Ask, page.Task.Hint, page.Task.Then)
		}
	}
	session.Ask(p.s, host.RenderMarkdown, texts, func(html map[string]string) {
		session.Exchange(p.s, host.Recall, progressName(name, content), nil, func(progress session.Result[string]) {
			p.course = course{content: content, name: name, html: html, solved: solvedPages(content, progress.Value)}
			p.left = map[int]project.Plan{}
			p.s.Dismiss()
			p.links.Begun()
			then()
		})
	})
}

// OpenDocument opens that of the page in view: at a place, or if that is nil at the page's scene.
func (p *Panel) OpenDocument(view *protocol.Place) {
	if view == nil {
		p.refusal, p.scene = protocol.Grading{}, nil
		for _, page := range p.content.Pages[:p.page+1] {
			p.scene = cmp.Or(page.Scene, p.scene)
		}
	}
	source := p.source()
	opening := session.Opening{From: session.Lesson(p.name), View: view}
	if source.Plan != nil {
		opening.Work = &host.Work{Plan: *source.Plan}
	}
	if plan, wasLeft := p.left[p.content.Pages[p.page].Source]; wasLeft {
		opening.From, opening.Work = session.Origin{}, &host.Work{Plan: plan} // it is the user's own
	}
	if source.Text == "" {
		p.s.OpenExample(source.Name, opening)
	} else {
		p.s.OpenText(source.Name, source.Text, opening)
	}
}

func (p *Panel) source() lesson.Source { return p.content.Sources[p.content.Pages[p.page].Source] }

func (p *Panel) reset() {
	delete(p.left, p.content.Pages[p.page].Source)
	p.OpenDocument(nil)
}

// turnTo shows a page. What the user has done to a document stays, also while the pages are about another.
func (p *Panel) turnTo(page int) {
	if p.s.Origin().Key == session.WorkKey && p.s.Document().Name == p.source().Name {
		p.left[p.content.Pages[p.page].Source] = p.s.Plan()
	}
	otherSource := p.SetPage(page)
	p.refusal, p.scene = protocol.Grading{}, p.content.Pages[page].Scene
	if otherSource || p.s.Document().Name != p.source().Name {
		p.OpenDocument(nil)
	}
}

// Sync sets the page's scene once the pipeline has run.
func (p *Panel) Sync() {
	scene := p.scene
	if scene == nil || p.s.Activity() != "" || !p.s.Timeline().Done {
		return
	}
	p.scene = nil
	session.Ask(p.s, protocol.Stage, *scene, func(place protocol.Place) {
		p.s.ShowTab(session.Tab(scene.Tab))
		p.s.Stage(place)
		p.links.Staged(*scene)
	})
}

func (p *Panel) submit(fields map[string]string) {
	page := p.page
	task := p.content.Pages[page].Task
	attempt := protocol.Attempt{Place: p.s.View(), Answer: fields["answer"], Conditions: task.Conditions, Trials: task.Trials}
	session.Exchange(p.s, protocol.Grade, attempt, nil, func(r session.Result[protocol.Grading]) {
		switch {
		case p.name == "" || p.page != page:
		case r.Fault != nil:
			p.refusal = protocol.Grading{Refusal: r.Fault.Message}
		case r.Value.Refusal != "":
			p.refusal = r.Value
		default:
			p.setSolved(true)
			p.s.Focus("lesson-next")
		}
	})
}

// openTrial puts the program on which the script has failed in the place of the input. Undo brings that back.
func (p *Panel) openTrial() {
	p.s.Change(func(plan *project.Plan) { plan.Input = p.refusal.Trial })
	p.s.ShowPlanned(p.s.ScriptStep(p.content.Pages[p.page].Task.Conditions["script"]))
	p.s.Stage(protocol.Place{At: p.s.View().At})
}

// close keeps the lesson's document, as the user's own work.
func (p *Panel) close() {
	p.Drop()
	if p.s.Origin().Key == session.LessonKey {
		p.s.Adopt()
	}
}
