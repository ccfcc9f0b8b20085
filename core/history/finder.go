package history

import (
	"slices"
	"strconv"
	"strings"

	"github.com/passlens/passlens/core/aside"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/syntax"
)

// Evidence is what tells which op a line of a log is about.
type Evidence string

// The kinds of evidence, from the surest.
const (
	ByLocation Evidence = "location"
	ByText     Evidence = "printed text"
	ByName     Evidence = "name"
)

// Fit is the ops of a step, from before or after it, that a line of a log may be about.
type Fit struct {
	Ops []ir.ID
	By  Evidence
	// IsGuess says that the evidence could mislead: the op may have been another while the pass was at work.
	IsGuess bool
}

// clues are what a log tells of an op. Any may be "".
type clues struct{ name, place, printed, within string }

// finder looks for the ops of one step.
type finder struct {
	all *crowd
	// isLocated says that the step's IR was printed with locations, and isStill that the pass changed nothing.
	isLocated, isStill bool
}

// suspect is an op as it was before or after the step.
type suspect struct {
	*ir.Node
	// symbols are those of the op and of the ops around it.
	symbols []string
	line    string
}

func newFinder(step *Step) *finder {
	f := &finder{all: &crowd{}, isStill: !step.Heading().Changed && step.Heading().Note == ""}
	for _, snapshot := range slices.Compact([]*ir.Snapshot{step.After, step.Before}) {
		var lines []string
		if snapshot.AsRead() {
			lines = strings.Split(snapshot.Source().Text(), "\n")
		}
		f.add(snapshot.Root, nil, func(op ir.ID) string {
			if first := int(snapshot.Source().Lines(op).First); first > 0 && first <= len(lines) {
				return lines[first-1]
			}
			return ""
		})
	}
	return f
}

func (f *finder) add(node *ir.Node, symbols []string, lineOf func(ir.ID) string) {
	if symbol := node.Attrs.Get(ir.SymbolNameAttr).Str(); symbol != "" {
		symbols = append(slices.Clip(symbols), symbol)
	}
	f.all.members = append(f.all.members, &suspect{node, symbols, lineOf(node.ID)})
	f.isLocated = f.isLocated || node.Loc.Attr != nil
	for child := range node.Children() {
		f.add(child, symbols, lineOf)
	}
}

// find narrows all ops down by each clue in turn.
func (f *finder) find(c clues) Fit {
	printed := aside.ReadOp(c.printed)
	ops, fit := f.all, Fit{}
	if name := fullName(printed.Name, c.name); name != "" {
		ops, fit = ops.with(opName, name), Fit{By: ByName, IsGuess: !f.isStill}
	}
	if c.within != "" {
		ops = ops.with(symbolAround, c.within).or(ops)
	}
	if place := placeKey(c.place, printed.Location); place != "" && f.isLocated {
		ops, fit = ops.with(shownPlace, place), Fit{By: ByLocation}
	}
	if fit.By == "" {
		return Fit{}
	}
	if printed.Location != "" && len(ops.ids()) > 1 {
		ops = ops.with(wholeLocation, locationKey(parseLocation(printed.Location))).or(ops)
	}
	if printed.Name != "" && (fit.By != ByLocation || len(ops.ids()) > 1) {
		ops, fit = f.byText(ops, fit, printed, c.printed)
	}
	fit.Ops = ops.ids()
	if len(fit.Ops) == 0 {
		return Fit{}
	}
	return fit
}

func (f *finder) byText(ops *crowd, fit Fit, printed aside.PrintedOp, text string) (*crowd, Fit) {
	alike := ops.with(textShape, printed.Shape)
	if len(alike.members) > 0 {
		ops, fit = alike, Fit{By: ByText}
	} else if printed.IsGeneric {
		// MLIR prints the op of an error in generic form, which numbers values in another way.
		if fitting := ops.spelledBy(text); len(fitting.members) > 0 && len(fitting.ids()) < len(ops.ids()) {
			return fitting, Fit{By: ByText, IsGuess: true}
		}
		return ops, fit
	}
	named := ops.with(valueNames, printed.Values)
	if len(named.members) == 0 {
		fit.IsGuess = fit.By != ByLocation && !f.isStill
		return ops, fit
	}
	if len(named.ids()) == len(ops.ids()) {
		return ops, fit
	}
	// Values are numbered anew whenever the pass makes or erases an op.
	return named, Fit{By: ByText, IsGuess: !f.isStill}
}

func fullName(printed, quoted string) string {
	switch {
	case printed == "":
		return quoted
	case !strings.Contains(printed, "."):
		return "builtin." + printed
	}
	return printed
}

func parseLocation(text string) *ir.Attr {
	loc, err := syntax.ParseAttr(text)
	if err != nil || loc.Kind() != ir.LocationAttr {
		return nil
	}
	return loc
}

// placeKey prefers the location of the printed op, since a compiler may show a diagnostic at any frame of that.
func placeKey(place, printed string) string {
	if key := placeOf(parseLocation(printed)); key != "" {
		return key
	}
	if strings.HasPrefix(place, "loc(") {
		return placeOf(parseLocation(place))
	}
	return place
}

// placeOf returns where MLIR shows a diagnostic on a location: at its first place in a file, or else by its names.
func placeOf(loc *ir.Attr) string {
	stacks, _ := ir.Stacks(loc)
	for _, stack := range stacks {
		for _, frame := range stack.Frames {
			if frame.File != "" {
				return frame.File + ":" + strconv.Itoa(frame.Line) + ":" + strconv.Itoa(frame.Column)
			}
		}
	}
	return locationKey(loc)
}

func locationKey(loc *ir.Attr) string {
	var key []byte
	stacks, _ := ir.Stacks(loc)
	for _, stack := range stacks {
		key = append(key, strings.Join(stack.Names, "\n")...)
		for _, frame := range stack.Frames {
			key = append(key, "\n"+frame.Name+"\n"+frame.File+":"...)
			key = append(key, strconv.Itoa(frame.Line)+":"+strconv.Itoa(frame.Column)...)
		}
	}
	return string(key)
}
