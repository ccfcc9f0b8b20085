package lesson

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/project"
)

const (
	format   = "passlens-lesson"
	version  = "1"
	maxBytes = 2 << 20
)

// reader cuts a lesson's file at its headings, and takes out the fenced blocks that are meant for the tool.
type reader struct {
	Lesson
	lines []string
	// taken counts the lines that have been taken, and so is the number of the last one.
	taken int
}

// Read reads a lesson's Markdown. An error about a line is an *ir.Error.
func Read(text string) (Lesson, error) {
	if len(text) > maxBytes {
		return Lesson{}, fmt.Errorf("the lesson is larger than the limit of %d MB", maxBytes>>20)
	}
	text = strings.TrimPrefix(text, "\uFEFF")
	text = strings.ReplaceAll(text, "\r\n", "\n")
	r := &reader{lines: strings.Split(text, "\n")}
	if err := r.all(); err != nil {
		return Lesson{}, err
	}
	return r.Lesson, nil
}

func (r *reader) all() error {
	if err := r.frontMatter(); err != nil {
		return err
	}
	for r.taken < len(r.lines) {
		if err := r.line(r.next()); err != nil {
			return err
		}
	}
	if r.Title == "" || len(r.Pages) == 0 {
		return r.fault("a lesson needs a title (#) and at least one page (##)")
	}
	if len(r.Sources) == 0 {
		return r.fault("a lesson needs a program block, or a show block that names an example")
	}
	return nil
}

func faultAt(line int, message string, arguments ...any) error {
	return &ir.Error{Pos: ir.Pos{Line: int32(line), Col: 1}, Message: fmt.Sprintf(message, arguments...)}
}

// fault is about the line that was taken last.
func (r *reader) fault(message string, arguments ...any) error {
	return faultAt(r.taken, message, arguments...)
}

func (r *reader) next() string {
	r.taken++
	return r.lines[r.taken-1]
}

// until takes the lines up to one that closes a block.
func (r *reader) until(closing string) ([]string, error) {
	rest := r.lines[r.taken:]
	count := slices.IndexFunc(rest, func(line string) bool { return strings.TrimSpace(line) == closing })
	if count < 0 {
		return nil, r.fault("this block is not closed by %s", closing)
	}
	r.taken += count + 1
	return rest[:count], nil
}

// settings reads a block of "key: value" lines. An indented line continues the one before.
func (r *reader) settings(closing string, keys ...string) (map[string]string, error) {
	first := r.taken + 1
	lines, err := r.until(closing)
	if err != nil {
		return nil, err
	}
	settings, key := map[string]string{}, ""
	for i, line := range lines {
		if strings.TrimSpace(line) == "" || key != "" && line[0] == ' ' {
			settings[key] = strings.TrimSpace(settings[key] + " " + strings.TrimSpace(line))
			continue
		}
		var value string
		key, value, _ = strings.Cut(line, ":")
		if !slices.Contains(keys, key) {
			return nil, faultAt(first+i, "expected one of %s, and a colon", strings.Join(keys, ", "))
		}
		settings[key] = strings.TrimSpace(value)
	}
	maps.DeleteFunc(settings, func(_, value string) bool { return value == "" })
	return settings, nil
}

func (r *reader) frontMatter() error {
	if strings.TrimSpace(r.next()) != "---" {
		return r.fault("a lesson begins with the lines ---, %s: %s and ---", format, version)
	}
	settings, err := r.settings("---", format, "summary")
	if err != nil {
		return err
	}
	if settings[format] != version {
		return r.fault("the lesson has version %q, and this Passlens reads version %s", settings[format], version)
	}
	r.Summary = settings["summary"]
	return nil
}

func (r *reader) line(line string) error {
	if title, is := strings.CutPrefix(line, "## "); is {
		r.Pages = append(r.Pages, Page{Title: strings.TrimSpace(title), Source: max(0, len(r.Sources)-1)})
		return nil
	}
	if title, is := strings.CutPrefix(line, "# "); is && r.Title == "" {
		r.Title = strings.TrimSpace(title)
		return nil
	}
	if len(r.Pages) == 0 {
		if strings.TrimSpace(line) != "" {
			return r.fault("text belongs on a page; start one with ##")
		}
		return nil
	}
	page := &r.Pages[len(r.Pages)-1]
	if strings.HasPrefix(line, "```") {
		return r.block(page, line)
	}
	page.Text += line + "\n"
	return nil
}

// block reads a fenced block, of which the opening line has been taken.
func (r *reader) block(page *Page, opening string) error {
	info := strings.TrimLeft(opening, "`")
	fence := strings.TrimSuffix(opening, info)
	kind, name, _ := strings.Cut(strings.TrimSpace(info), " ")
	switch {
	case kind == "show":
		return r.show(page, fence)
	case kind == "task":
		return r.task(page, fence)
	case kind == "program" && (name == "" || strings.Contains(name, "/")):
		return r.fault("a program needs a file name without a folder, as in ```program mine.mlir")
	}
	lines, err := r.until(fence)
	if err != nil {
		return err
	}
	text := strings.Join(lines, "\n") + "\n"
	if kind == "program" {
		r.open(page, Source{Name: name, Text: text})
	} else {
		page.Text += opening + "\n" + text + fence + "\n"
	}
	return nil
}

func (r *reader) open(page *Page, source Source) {
	page.Source = len(r.Sources)
	page.Scene = cmp.Or(page.Scene, &Scene{})
	r.Sources = append(r.Sources, source)
}

func (r *reader) show(page *Page, fence string) error {
	settings, err := r.settings(fence, "example", "pipeline", "step", "select", "tab")
	if err != nil {
		return err
	}
	if example := settings["example"]; example != "" {
		r.open(page, Source{Name: example})
	}
	if pipeline := settings["pipeline"]; pipeline != "" {
		entries, err := project.ReadPipeline(pipeline)
		if err != nil {
			return r.fault("in the pipeline: %s", err)
		}
		if page.Scene == nil || len(r.Sources) == 0 {
			return r.fault("a pipeline needs an example, or a program before it on the same page")
		}
		r.Sources[page.Source].Plan = &project.Plan{Entries: entries}
	}
	if !slices.Contains([]string{"", "graph", "text", "diff"}, settings["tab"]) {
		return r.fault("the tab is graph, text or diff")
	}
	page.Scene = &Scene{Step: settings["step"], Select: settings["select"], Tab: settings["tab"]}
	return nil
}

func (r *reader) task(page *Page, fence string) error {
	keys := ir.Map(conditions, func(c condition) string { return c.key })
	allKeys := append([]string{"ask", "hint", "then", "choices", "at", "of"}, keys...)
	settings, err := r.settings(fence, allKeys...)
	if err != nil {
		return err
	}
	task := &Task{Ask: settings["ask"], Hint: settings["hint"], Then: settings["then"], Conditions: settings}
	if choices := settings["choices"]; choices != "" {
		task.Choices = ir.Map(strings.Split(choices, "|"), strings.TrimSpace)
	}
	given := func(key string) bool { return settings[key] != "" }
	task.Typed = slices.ContainsFunc(conditions, func(c condition) bool { return c.typed && given(c.key) })
	canBeChosen := task.Typed && (!given("answer") || slices.Contains(task.Choices, settings["answer"]))
	switch {
	case page.Task != nil:
		return r.fault("a page has one task at most")
	case task.Ask == "" || !slices.ContainsFunc(keys, given):
		return r.fault("a task needs ask, and one of %s", strings.Join(keys, ", "))
	case given("value") != given("of"):
		return r.fault("value and of go together")
	case task.Choices != nil && !canBeChosen:
		return r.fault("the answer is not among the choices")
	}
	page.Task = task
	return nil
}
