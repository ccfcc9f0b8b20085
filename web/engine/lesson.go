package engine

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/project"
	"github.com/passlens/passlens/web/protocol"
)

const (
	lessonFormat   = "passlens-lesson"
	lessonVersion  = "1"
	maxLessonBytes = 2 << 20
)

func init() {
	handle(protocol.ReadLesson, func(_ *Engine, text string) (protocol.Lesson, error) { return ReadLesson(text) })
}

// lessonReader cuts a lesson's file at its headings, and takes out the fenced blocks that are meant for the tool.
type lessonReader struct {
	protocol.Lesson
	lines []string
	// read counts the lines that have been taken, and so is the number of the last one.
	read int
}

// ReadLesson reads the Markdown that docs/lessons.md describes.
func ReadLesson(text string) (protocol.Lesson, error) {
	if len(text) > maxLessonBytes {
		return protocol.Lesson{}, fmt.Errorf("the lesson is larger than the limit of %d MB", maxLessonBytes>>20)
	}
	r := &lessonReader{lines: strings.Split(strings.ReplaceAll(strings.TrimPrefix(text, "\uFEFF"), "\r\n", "\n"), "\n")}
	err := r.frontMatter()
	for err == nil && r.read < len(r.lines) {
		err = r.line(r.next())
	}
	switch {
	case err != nil:
	case r.Title == "" || len(r.Pages) == 0:
		err = errors.New("a lesson needs a title (#) and at least one page (##)")
	case len(r.Sources) == 0:
		err = errors.New("a lesson needs a program block, or a show block that names an example")
	default:
		return r.Lesson, nil
	}
	if fault, located := errors.AsType[*protocol.Fault](err); located {
		return protocol.Lesson{}, fault
	}
	return protocol.Lesson{}, faultAt(max(1, r.read), "%s", err)
}

func faultAt(line int, format string, arguments ...any) error {
	return &protocol.Fault{Message: fmt.Sprintf(format, arguments...), Line: line, Column: 1}
}

func (r *lessonReader) next() string {
	r.read++
	return r.lines[r.read-1]
}

// until takes the lines up to one that closes a block.
func (r *lessonReader) until(closing string) ([]string, error) {
	count := slices.IndexFunc(r.lines[r.read:], func(line string) bool { return strings.TrimSpace(line) == closing })
	if count < 0 {
		return nil, fmt.Errorf("this block is not closed by %s", closing)
	}
	r.read += count + 1
	return r.lines[r.read-count-1 : r.read-1], nil
}

// settings reads a block of "key: value" lines. An indented line continues the one before.
func (r *lessonReader) settings(closing string, keys ...string) (map[string]string, error) {
	first := r.read + 1
	lines, err := r.until(closing)
	settings, key := map[string]string{}, ""
	for i, line := range lines {
		if strings.TrimSpace(line) == "" || key != "" && line[0] == ' ' {
			settings[key] = strings.TrimSpace(settings[key] + " " + strings.TrimSpace(line))
			continue
		}
		var value string
		if key, value, _ = strings.Cut(line, ":"); !slices.Contains(keys, key) {
			return nil, faultAt(first+i, "expected one of %s, and a colon", strings.Join(keys, ", "))
		}
		settings[key] = strings.TrimSpace(value)
	}
	maps.DeleteFunc(settings, func(_, value string) bool { return value == "" })
	return settings, err
}

func (r *lessonReader) frontMatter() error {
	if strings.TrimSpace(r.next()) != "---" {
		return fmt.Errorf("a lesson begins with the lines ---, %s: %s and ---", lessonFormat, lessonVersion)
	}
	settings, err := r.settings("---", lessonFormat, "summary")
	if r.Summary = settings["summary"]; err == nil && settings[lessonFormat] != lessonVersion {
		return fmt.Errorf("the lesson has version %q, and this Passlens reads version %s", settings[lessonFormat], lessonVersion)
	}
	return err
}

func (r *lessonReader) line(line string) error {
	if title, is := strings.CutPrefix(line, "## "); is {
		r.Pages = append(r.Pages, protocol.LessonPage{Title: strings.TrimSpace(title), Source: max(0, len(r.Sources)-1)})
		return nil
	}
	if title, is := strings.CutPrefix(line, "# "); is && r.Title == "" {
		r.Title = strings.TrimSpace(title)
		return nil
	}
	if len(r.Pages) == 0 {
		if strings.TrimSpace(line) != "" {
			return errors.New("text belongs on a page; start one with ##")
		}
		return nil
	}
	page, info := &r.Pages[len(r.Pages)-1], strings.TrimLeft(line, "`")
	fence := line[:len(line)-len(info)]
	kind, name, _ := strings.Cut(strings.TrimSpace(info), " ")
	switch {
	case len(fence) < 3:
		page.Text += line + "\n"
		return nil
	case kind == "show":
		return r.show(page, fence)
	case kind == "task":
		return r.task(page, fence)
	case kind == "program" && (name == "" || strings.Contains(name, "/")):
		return errors.New("a program needs a file name without a folder, as in ```program mine.mlir")
	}
	lines, err := r.until(fence)
	if text := strings.Join(lines, "\n") + "\n"; kind == "program" {
		r.open(page, protocol.Source{Name: name, Text: text})
	} else {
		page.Text += line + "\n" + text + fence + "\n"
	}
	return err
}

func (r *lessonReader) open(page *protocol.LessonPage, source protocol.Source) {
	page.Source, page.Scene, r.Sources = len(r.Sources), cmp.Or(page.Scene, &protocol.Scene{}), append(r.Sources, source)
}

func (r *lessonReader) show(page *protocol.LessonPage, fence string) error {
	settings, err := r.settings(fence, "example", "pipeline", "step", "select", "tab")
	if err != nil {
		return err
	}
	if example := settings["example"]; example != "" {
		r.open(page, protocol.Source{Name: example})
	}
	if pipeline := settings["pipeline"]; pipeline != "" {
		entries, err := readPipeline(pipeline)
		if err != nil {
			return fmt.Errorf("in the pipeline: %s", err.Error())
		}
		if page.Scene == nil {
			return errors.New("a pipeline needs an example, or a program before it on the same page")
		}
		r.Sources[page.Source].Plan = &project.Plan{Entries: entries}
	}
	if !slices.Contains([]string{"", "graph", "text", "diff"}, settings["tab"]) {
		return errors.New("the tab is graph, text or diff")
	}
	page.Scene = &protocol.Scene{Step: settings["step"], Select: settings["select"], Tab: settings["tab"]}
	return nil
}

func (r *lessonReader) task(page *protocol.LessonPage, fence string) error {
	keys := ir.Map(conditions, func(c condition) string { return c.key })
	settings, err := r.settings(fence, slices.Concat([]string{"ask", "hint", "then", "choices", "at", "of"}, keys)...)
	if err != nil {
		return err
	}
	task := &protocol.Task{Ask: settings["ask"], Hint: settings["hint"], Then: settings["then"], Conditions: settings}
	if choices := settings["choices"]; choices != "" {
		task.Choices = ir.Map(strings.Split(choices, "|"), strings.TrimSpace)
	}
	given := func(key string) bool { return settings[key] != "" }
	task.Typed = slices.ContainsFunc(conditions, func(c condition) bool { return c.typed && given(c.key) })
	switch {
	case page.Task != nil:
		return errors.New("a page has one task at most")
	case task.Ask == "" || !slices.ContainsFunc(keys, given):
		return fmt.Errorf("a task needs ask, and one of %s", strings.Join(keys, ", "))
	case given("value") != given("of"):
		return errors.New("value and of go together")
	case task.Choices != nil && (!task.Typed || given("answer") && !slices.Contains(task.Choices, settings["answer"])):
		return errors.New("the answer is not among the choices")
	}
	page.Task = task
	return nil
}
