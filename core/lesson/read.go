package lesson

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
)

const (
	format   = "passlens-lesson"
	version  = 2
	maxBytes = 2 << 20
)

// reader cuts a lesson's file at its headings, and takes out the fenced blocks that are meant for the tool.
type reader struct {
	Lesson
	lines []string
	// taken counts the lines that have been taken, and so is the number of the last one.
	taken   int
	version int
	// scripts are those of the last source, and trials those of the page so far.
	scripts []*pass.Pass
	trials  []Trial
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
	if err := r.endPage(); err != nil {
		return err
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
		return r.fault("a lesson begins with the lines ---, %s: %d and ---", format, version)
	}
	settings, err := r.settings("---", format, "summary")
	if err != nil {
		return err
	}
	r.version, _ = strconv.Atoi(settings[format]) // anything else is no version
	if r.version < 1 || r.version > version {
		return r.fault("the lesson has version %q, and this Passlens reads up to version %d", settings[format], version)
	}
	r.Summary = settings["summary"]
	return nil
}

func (r *reader) line(line string) error {
	if title, is := strings.CutPrefix(line, "## "); is {
		if err := r.endPage(); err != nil {
			return err
		}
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
