package ui

import (
	"encoding/json"
	"slices"

	"github.com/passlens/passlens/web/protocol"
)

// progressName is that of the setting which lists a lesson's solved tasks.
func progressName(name string, lesson protocol.Lesson) string {
	if name == fileLesson {
		name += "-" + lesson.Title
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
func solvedPages(lesson protocol.Lesson, stored string) []bool {
	names := solvedTasks(stored)
	solved := make([]bool, len(lesson.Pages))
	for i, page := range lesson.Pages {
		solved[i] = page.Task != nil && slices.Contains(names, taskName(page))
	}
	return solved
}

// setSolved reads the stored progress anew, since another tab may have added to it.
func (a *App) setSolved(page int, solved bool) {
	l := &a.lesson
	l.solved[page], l.refusal = solved, ""
	name, task := progressName(l.name, l.Lesson), taskName(l.Pages[page])
	ask(a, recall, name, func(stored string) {
		names := slices.DeleteFunc(solvedTasks(stored), func(other string) bool { return other == task })
		if solved {
			names = append(names, task)
		}
		tell(a, keep, setting{name, string(encode(names))})
	})
}
