// Package lesson reads the files that docs/lessons.md describes, and grades their tasks.
package lesson

import "github.com/passlens/passlens/core/project"

// Lesson is a sequence of pages, each about one of its sources.
type Lesson struct {
	Title, Summary string
	Sources        []Source
	Pages          []Page
}

// Source is a document that a lesson opens: the site's example of that Name, or else Text.
type Source struct {
	Name, Text string
	// Plan, if not nil, replaces the document's own.
	Plan *project.Plan
}

// Page is some Markdown, with what to show beside it and perhaps a task.
type Page struct {
	Title, Text string
	Source      int
	Scene       *Scene
	Task        *Task
}

// Scene is a view. Step is a pass's name or a step's number, and Select a search.
type Scene struct {
	Step, Select, Tab string
	// Analysis is the one that the dock shows, if any, and Graph is "" or ControlFlow.
	Analysis, Graph string
}

// ControlFlow draws the blocks of a function as lists of ops.
const ControlFlow = "control-flow"

var analyses = []string{"dominators", "liveness", "depends-on", "affects", "constants"}

// Task asks for an action or an answer. Ask, Hint and Then are Markdown.
type Task struct {
	Ask, Hint, Then string
	// Typed says that it takes an answer, which is one of the Choices if there are any.
	Typed   bool
	Choices []string
	// Conditions must all hold. They are by their keys in the file.
	Conditions map[string]string
	Trials     []Trial
}
