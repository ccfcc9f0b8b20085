package lesson

import (
	"encoding/json"
	"slices"

	"github.com/passlens/passlens/web/protocol"
	"github.com/passlens/passlens/web/ui/host"
	"github.com/passlens/passlens/web/ui/session"
)

// progressName is that of the setting which lists a lesson's solved tasks.
func progressName(name string, content protocol.Lesson) string {
	if name == fileLesson {
		name += "-" + content.Title
	}
	return "solved-" + name
}

// taskName stays the same when pages are added to a lesson, and changes with the question.
func taskName(page protocol.LessonPage) string { return page.Title + "\n" + page.Task.Ask }

func solvedTasks(stored string) (names []string) {
	_ = json.Unmarshal([]byte(stored), &names) // what cannot be read counts as no progress
	return names
}

// solvedPages says for each page of a lesson whether the stored progress has its task.
func solvedPages(content protocol.Lesson, stored string) []bool {
	names := solvedTasks(stored)
	solved := make([]bool, len(content.Pages))
	for i, page := range content.Pages {
		solved[i] = page.Task != nil && slices.Contains(names, taskName(page))
	}
	return solved
}

// setSolved is for the page in view. It reads the stored progress anew, since another tab may have added to it.
func (p *Panel) setSolved(solved bool) {
	p.solved[p.page], p.refusal = solved, protocol.Grading{}
	setting, task := progressName(p.name, p.content), taskName(p.content.Pages[p.page])
	session.Ask(p.s, host.Recall, setting, func(stored string) {
		names := slices.DeleteFunc(solvedTasks(stored), func(other string) bool { return other == task })
		if solved {
			names = append(names, task)
		}
		session.Tell(p.s, host.Keep, host.Setting{Name: setting, Value: string(host.Encode(names))})
	})
}

// unsolved returns the first page whose task is open, or -1.
func (p *Panel) unsolved() int {
	for i, page := range p.content.Pages {
		if page.Task != nil && !p.solved[i] {
			return i
		}
	}
	return -1
}
