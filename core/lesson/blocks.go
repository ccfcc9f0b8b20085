package lesson

import (
	"cmp"
	"slices"
	"strings"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
	"github.com/passlens/passlens/core/project"
)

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
	start := r.taken
	lines, err := r.until(fence)
	if err != nil {
		return err
	}
	text := strings.Join(lines, "\n") + "\n"
	// In version 1, blocks of the last two kinds were code to show.
	switch {
	case kind == "program":
		r.open(page, Source{Name: name, Text: text})
	case kind == "script" && r.version > 1:
		return r.script(page, strings.TrimSuffix(name, ".star"), text, start)
	case kind == "trial" && r.version > 1:
		trial, err := readTrial(cmp.Or(name, "a trial"), lines, start)
		r.trials = append(r.trials, trial)
		return err
	default:
		page.Text += opening + "\n" + text + fence + "\n"
	}
	return nil
}

// script adds a step to what the page opens. A pipeline that follows can put it elsewhere.
func (r *reader) script(page *Page, name, text string, line int) error {
	if err := pass.CheckScriptName(name); err != nil {
		return faultAt(line, "%s", err)
	}
	if page.Scene == nil || len(r.Sources) == 0 {
		return faultAt(line, "a script needs a program before it on the same page")
	}
	source := &r.Sources[page.Source]
	source.Plan = cmp.Or(source.Plan, &project.Plan{})
	source.Plan.Entries = append(source.Plan.Entries, project.Entry{Pass: name, Script: text})
	r.scripts = project.Scripts(source.Plan.Entries)
	return nil
}

// endPage gives the task its trials.
func (r *reader) endPage() error {
	trials := r.trials
	r.trials = nil
	if len(r.Pages) == 0 {
		return nil
	}
	page := r.Pages[len(r.Pages)-1]
	asksForScript := page.Task != nil && page.Task.Conditions["script"] != ""
	if asksForScript != (len(trials) > 0) {
		return r.fault("on the page %q, trials and a task with script go together", page.Title)
	}
	if asksForScript {
		page.Task.Trials = trials
	}
	return nil
}

func (r *reader) open(page *Page, source Source) {
	page.Source = len(r.Sources)
	page.Scene = cmp.Or(page.Scene, &Scene{})
	r.Sources, r.scripts = append(r.Sources, source), nil
}

func (r *reader) show(page *Page, fence string) error {
	settings, err := r.settings(fence, "example", "pipeline", "step", "select", "tab", "analysis", "graph")
	if err != nil {
		return err
	}
	if example := settings["example"]; example != "" {
		r.open(page, Source{Name: example})
	}
	if pipeline := settings["pipeline"]; pipeline != "" {
		entries, err := project.ReadPipeline(pipeline, r.scripts...)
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
	if analysis := settings["analysis"]; analysis != "" && !slices.Contains(analyses, analysis) {
		return r.fault("the analysis is one of %s", strings.Join(analyses, ", "))
	}
	if graph := settings["graph"]; graph != "" && graph != ControlFlow {
		return r.fault("the graph can be set to %s", ControlFlow)
	}
	page.Scene = &Scene{
		Step: settings["step"], Select: settings["select"], Tab: settings["tab"],
		Analysis: settings["analysis"], Graph: settings["graph"],
	}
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
