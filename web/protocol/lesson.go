package protocol

import "github.com/passlens/passlens/core/lesson"

// The requests of a lesson. docs/lessons.md describes its file.
const (
	ReadLesson Method[string, Lesson] = "readLesson"
	// Stage finds the step and the op that a scene names.
	Stage Method[Scene, Place] = "stage"
	// Grade says whether an attempt solves its task.
	Grade Method[Attempt, Grading] = "grade"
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
	Trials     []lesson.Trial
}

// Grading is zero for an attempt that solves its task.
type Grading struct {
	Refusal string
	// Trial is the text of the program on which a script has failed, or "".
	Trial string
}
