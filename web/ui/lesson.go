package ui

import (
	"net/url"
	"slices"

	"github.com/passlens/passlens/web/protocol"
)

// fileLesson is the name of the lesson that was last opened from a file.
const fileLesson = "file"

// lessonState outlasts the documents that the lesson opens. Its name is empty if there is none.
type lessonState struct {
	protocol.Lesson
	name string
	page int
	// html holds the lesson's Markdown, rendered.
	html   map[string]string
	solved []bool
	// refusal is why the last attempt at the page's task failed.
	refusal string
	// scene is to be shown once the pipeline has run.
	scene *protocol.Scene
}

// loadLesson reads a lesson and calls then, also if that fails.
func (a *App) loadLesson(name string, then func()) {
	a.activity = "Loading"
	read := func(r result[string]) {
		if r.fault != nil {
			a.warn("Could not open the lesson: " + r.fault.Message)
			then()
		} else {
			a.readLesson(name, r.value, then)
		}
	}
	if name == fileLesson {
		exchange(a, recall, "lesson-file", nil, read)
	} else {
		exchange(a, readSiteText, sitePath{"lessons/" + url.PathEscape(name) + ".md", name}, nil, read)
	}
}

func (a *App) readLesson(name, text string, then func()) {
	exchange(a, protocol.ReadLesson, text, nil, func(r result[protocol.Lesson]) {
		if r.fault != nil {
			a.warn("Could not open the lesson. " + faultText(r.fault))
			then()
			return
		}
		var texts []string
		for _, page := range r.value.Pages {
			if texts = append(texts, page.Text); page.Task != nil {
				texts = append(texts, page.Task.Ask, page.Task.Hint, page.Task.Then)
			}
		}
		ask(a, renderMarkdown, texts, func(html map[string]string) {
			exchange(a, recall, progressName(name, r.value), nil, func(progress result[string]) {
				solved := solvedPages(r.value, progress.value)
				a.lesson = lessonState{Lesson: r.value, name: name, html: html, solved: solved}
				a.tour, a.notice = 0, notice{}
				if name == fileLesson {
					tell(a, keep, setting{"lesson-file", text})
				}
				then()
			})
		})
	})
}

func (a *App) openLessonFile(text string) {
	before := a.lesson.Pages
	a.readLesson(fileLesson, text, func() {
		if now := a.lesson.Pages; len(now) > 0 && (before == nil || &now[0] != &before[0]) {
			a.resetLesson()
		}
	})
}

// turnTo shows a page. What the user has done to the document stays, unless the page is about another.
func (a *App) turnTo(page int) {
	l := &a.lesson
	same := l.Pages[page].Source == l.Pages[l.page].Source && a.document.Name == l.Sources[l.Pages[page].Source].Name
	if l.page, l.refusal, l.scene = page, "", l.Pages[page].Scene; !same {
		a.resetLesson()
	}
}

func (a *App) resetLesson() {
	l := &a.lesson
	l.refusal, l.scene = "", nil
	for _, page := range l.Pages[:l.page+1] {
		l.scene = orElse(page.Scene, l.scene)
	}
	a.openLessonSource(nil)
}

func (a *App) openLessonSource(view *protocol.Place) {
	source := a.lesson.Sources[a.lesson.Pages[a.lesson.page].Source]
	var planned *work
	if source.Plan != nil {
		planned = &work{Plan: *source.Plan}
	}
	offered := a.thenOpen(origin{lessonKey, a.lesson.name}, planned, view)
	if source.Text == "" {
		exchange(a, offerPath, examplePath(source.Name), nil, offered)
	} else {
		exchange(a, offerBytes, source.Name, []byte(source.Text), offered)
	}
}

func (a *App) syncLesson() {
	scene := a.lesson.scene
	if scene == nil || a.activity != "" || !a.timeline.Done {
		return
	}
	a.lesson.scene = nil
	ask(a, protocol.Stage, *scene, func(place protocol.Place) {
		a.tab, a.why = tabNamed(scene.Tab), whyNotState{}
		a.graph.forget()
		a.selectOp(0)
		a.goTo(place)
	})
}

func (a *App) submitTask(answer string) {
	l, page := &a.lesson, a.lesson.page
	exchange(a, protocol.Grade, protocol.Attempt{Place: a.view, Answer: answer, Conditions: l.Pages[page].Task.Conditions}, nil, func(r result[none]) {
		switch {
		case l.name == "" || l.page != page:
		case r.fault != nil:
			l.refusal = r.fault.Message
		default:
			a.setSolved(page, true)
			tell(a, focus, "lesson-next")
		}
	})
}

// unsolved returns the first page whose task is open, or -1.
func (l *lessonState) unsolved() int {
	for i, page := range l.Pages {
		if page.Task != nil && !l.solved[i] {
			return i
		}
	}
	return -1
}

func (a *App) nextLesson() (protocol.Example, bool) {
	at := slices.IndexFunc(a.lessons, func(lesson protocol.Example) bool { return lesson.Name == a.lesson.name })
	if at < 0 || at+1 == len(a.lessons) {
		return protocol.Example{}, false
	}
	return a.lessons[at+1], true
}

// closeLesson keeps the lesson's document, as the user's own work.
func (a *App) closeLesson() {
	if a.lesson = (lessonState{}); a.origin.key == lessonKey {
		a.origin = origin{}
		a.autosave()
	}
}
