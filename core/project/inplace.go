package project

import (
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/passlens/passlens/core/dialect/arith"
	"github.com/passlens/passlens/core/dialect/ub"
	"github.com/passlens/passlens/core/history"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/match"
	"github.com/passlens/passlens/core/syntax"
)

// AsInput returns the text that replaces the input when an edit of it makes no step, and the ID that each op of the
// edit's result has in that text. Values keep their names, and an argument gets the Name of its edit. With
// renumbers, those that have only a number are counted anew, which would mislead the anchors of later edits.
func AsInput(after *ir.Snapshot, edit Edit, outcome Outcome, renumbers bool) (string, map[ir.ID]ir.ID, error) {
	names := keptNames(after, renumbers)
	if name := "%" + strings.TrimPrefix(strings.TrimSpace(edit.Name), "%"); outcome.Argument != 0 && name != "%" {
		if err := checkName(after, name, outcome, names); err != nil {
			return "", nil, err
		}
		names[outcome.Argument] = name
	}
	program := after.Thaw()
	trailer := *program.Trailer
	program.Trailer = &trailer
	program.SetSource("", names, nil)
	ops := slices.Collect(after.Root.Walk())
	isLocated := slices.ContainsFunc(ops, func(op *ir.Node) bool { return op.Loc.Attr != nil })
	text := history.List(program.Freeze(), syntax.Options{AsRead: true, Locations: isLocated}).Text
	parsed, err := parse(text)
	if err != nil {
		return "", nil, errors.New("the program would have no text that reads back: " + err.Error())
	}
	ids := map[ir.ID]ir.ID{}
	if read := slices.Collect(parsed.Root.Walk()); len(read) == len(ops) {
		for i, op := range ops {
			ids[op.ID] = read[i].ID
		}
	}
	return text, ids, nil
}

// keptNames returns the name of each value by its ID. A constant loses one that tells of its value, which may
// have changed.
func keptNames(after *ir.Snapshot, renumbers bool) []string {
	names := make([]string, after.MaxValueID()+1)
	isNumbered, tellsValue := regexp.MustCompile(`^%\d`), regexp.MustCompile(`^%(c-?\d|cst(_\d+)?$|true|false)`)
	for id := range names {
		if name := after.Source().Name(ir.ID(id)); !renumbers || !isNumbered.MatchString(name) {
			names[id] = name
		}
	}
	holes := 0
	for op := range after.Root.Walk() {
		switch {
		case len(op.Results) != 1:
		case ub.IsUnconnected(op.Def, op.Attrs):
			names[op.Results[0].ID] = "%open" + strconv.Itoa(holes)
			holes++
		case op.Name() == arith.Constant && tellsValue.MatchString(names[op.Results[0].ID]):
			names[op.Results[0].ID] = ""
		}
	}
	return names
}

func checkName(after *ir.Snapshot, name string, outcome Outcome, names []string) error {
	if !regexp.MustCompile(`^%([A-Za-z_][\w.$-]*|\d+)$`).MatchString(name) {
		return errors.New("a name starts with a letter, and has only letters, digits and _")
	}
	for op := range after.Find(outcome.Op).Walk() {
		for _, value := range match.Values(op) {
			if names[value.ID] == name && value.ID != outcome.Argument {
				return errors.New("there is a " + name + " already")
			}
		}
	}
	return nil
}
