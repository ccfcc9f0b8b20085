package session

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/passlens/passlens/core/project"
	"github.com/passlens/passlens/web/protocol"
)

// Script returns the text of the plan's script of a name, or "".
func (s *Session) Script(name string) string {
	if step := s.ScriptStep(name); step > 0 {
		return s.plan.Entries[step-1].Script
	}
	return ""
}

func runsScript(name string) func(project.Entry) bool {
	return func(entry project.Entry) bool { return entry.Script != "" && entry.Title() == name }
}

// ScriptStep returns the step that runs a script: the one in view, or else the first that is on. It is 0 if there is none.
func (s *Session) ScriptStep(name string) int {
	if s.ShowsDump() {
		return 0
	}
	if runsScript(name)(s.entryBefore(s.view.Step)) {
		return s.view.Step
	}
	isOn := func(entry project.Entry) bool { return runsScript(name)(entry) && !entry.Off }
	return cmp.Or(1+slices.IndexFunc(s.plan.Entries, isOn), 1+slices.IndexFunc(s.plan.Entries, runsScript(name)))
}

func scriptPass(name string) protocol.Pass {
	return protocol.Pass{Name: name, Summary: "A script of yours", IsScript: true}
}

// Passes lists the plan's scripts, and then the passes of the catalog.
func (s *Session) Passes() []protocol.Pass {
	var scripts []protocol.Pass
	for _, entry := range s.plan.Entries {
		isListed := slices.ContainsFunc(scripts, func(p protocol.Pass) bool { return p.Name == entry.Title() })
		if entry.Script != "" && !isListed {
			scripts = append(scripts, scriptPass(entry.Title()))
		}
	}
	return append(scripts, s.library.catalog.Passes...)
}

// NameIsTaken says whether a pass or a pipeline has it.
func (s *Session) NameIsTaken(name string) bool {
	_, isPass := s.Pass(name)
	return isPass || slices.ContainsFunc(s.Catalog().Pipelines, func(p protocol.Pipeline) bool { return p.Name == name })
}

// AddScript puts a script after the step in view, under a free name like the one that is wished for.
func (s *Session) AddScript(wish, text string) {
	name := wish
	for n := 2; s.NameIsTaken(name); n++ {
		name = wish + "-" + strconv.Itoa(n)
	}
	s.Insert(project.Entry{Pass: name, Script: cmp.Or(text, "\n")})
}

// ChangeScript changes every run of a script, and shows one unless a later step is in view. Unless it is a change to
// undo by itself, it joins the last one.
func (s *Session) ChangeScript(name string, isUndoable bool, change func(*project.Entry)) {
	step := s.ScriptStep(name)
	if step == 0 {
		return
	}
	if isUndoable {
		s.remember()
	}
	s.typing, s.undoable = false, false
	s.plan.Entries = slices.Clone(s.plan.Entries)
	for i, entry := range s.plan.Entries {
		if runsScript(name)(entry) {
			change(&s.plan.Entries[i])
		}
	}
	if s.view.Step < step {
		s.view.At = protocol.At{Step: step}
	}
	s.planChanged()
}

// Secure gives the document an autosave and its address, so that a reload finds the last keys.
func (s *Session) Secure() {
	if s.origin.Key != WorkKey {
		s.autosave()
	}
}

func (s *Session) tellOfLostScripts(old, entries []project.Entry) {
	for _, entry := range old {
		if entry.Script != "" && !slices.ContainsFunc(entries, runsScript(entry.Title())) {
			s.Inform("The script " + entry.Title() + " has gone with its step. Undo brings both back.")
		}
	}
}
