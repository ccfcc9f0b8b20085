package protocol

import "github.com/passlens/passlens/core/lesson"

// The requests of a lesson. docs/lessons.md describes its file.
const (
	ReadLesson Method[string, Lesson] = "readLesson"
	// Stage finds the step and the op that a scene names.
	Stage Method[Scene, Place] = "stage"
	// Grade fails with the reason if an attempt does not solve its task.
	Grade Method[Attempt, None] = "grade"
)

// The parts of a lesson cross as they are.
type (
	Lesson     = lesson.Lesson
	LessonPage = lesson.Page
	Scene      = lesson.Scene
	Task       = lesson.Task
)

// Attempt is the view and the answer with which the user submits a task.
type Attempt struct {
	Place
	Answer     string
	Conditions map[string]string
}
