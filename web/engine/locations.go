package engine

import (
	"maps"
	"slices"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/web/protocol"
)

// maxRangeLines bounds the lines that one range of a location counts for.
const maxRangeLines = 200

func stacksOf(node *ir.Node) (rows []protocol.Stack, isCut bool) {
	stacks, whole := ir.Stacks(node.Loc.Attr)
	hasFrames := false
	for _, stack := range stacks {
		frames := ir.Map(stack.Frames, func(frame ir.Frame) protocol.Frame { return protocol.Frame(frame) })
		rows, hasFrames = append(rows, protocol.Stack{Names: stack.Names, Frames: frames}), hasFrames || len(frames) > 0
	}
	if !hasFrames {
		return nil, false
	}
	return rows, !whole
}

func (e *Engine) listSourcePaths(inView int) ([]string, error) {
	return pathsIn(e.locatedSnapshots(inView)), nil
}

// locatedSnapshots returns those that can be searched for paths at little cost.
func (e *Engine) locatedSnapshots(inView int) []*ir.Snapshot {
	snapshots := []*ir.Snapshot{e.step(inView).Before, e.step(inView).After}
	timeline := e.run().AtHand()
	if timeline == nil {
		return snapshots
	}
	for i, step := range timeline.Steps {
		if i == 0 || step.Printed != nil { // our passes make no locations in new files
			snapshots = append(snapshots, step.After)
		}
	}
	return snapshots
}

func pathsIn(snapshots []*ir.Snapshot) []string {
	paths, seen := map[string]bool{}, map[*ir.Attr]bool{}
	var add func(loc *ir.Attr)
	add = func(loc *ir.Attr) {
		if loc == nil || seen[loc] {
			return
		}
		seen[loc] = true
		if frame, isInFile := ir.FrameOf(loc); isInFile && frame.File != "" {
			paths[frame.File] = true
		}
		for _, part := range loc.Elems() {
			add(part)
		}
	}
	for _, snapshot := range slices.Compact(snapshots) {
		for node := range snapshot.Root.Walk() {
			add(node.Loc.Attr)
		}
	}
	return slices.Sorted(maps.Keys(paths))
}

func (e *Engine) findSources(offer protocol.SourceOffer) ([]string, error) {
	paths := pathsIn(append(e.locatedSnapshots(offer.Step), e.run().Alone(0).After))
	var named []string
	for _, match := range protocol.MatchPaths(paths, offer.Names) {
		named = append(named, match.Files...)
	}
	slices.Sort(named)
	return slices.Compact(named), nil
}

// fileLines finds the lines of one file that locations name, in any of their frames.
type fileLines struct {
	paths []string
	known map[*ir.Attr][]int
}

func linesIn(paths []string) fileLines { return fileLines{paths, map[*ir.Attr][]int{}} }

func (f fileLines) of(loc *ir.Attr) []int {
	lines, known := f.known[loc]
	if known || loc == nil {
		return lines
	}
	if frame, isInFile := ir.FrameOf(loc); isInFile && slices.Contains(f.paths, frame.File) {
		for i := range min(frame.LastLine-frame.Line+1, maxRangeLines) {
			lines = append(lines, frame.Line+i)
		}
	}
	for _, part := range loc.Elems() {
		lines = append(lines, f.of(part)...)
	}
	slices.Sort(lines)
	f.known[loc] = slices.Compact(lines)
	return f.known[loc]
}

func (e *Engine) listSourceLines(place protocol.SourcePlace) (map[int]int, error) {
	lines, counts := linesIn(place.Paths), map[int]int{}
	for _, node := range e.moment(place.At).after.index().ops {
		for _, line := range lines.of(node.Loc.Attr) {
			counts[line]++
		}
	}
	return counts, nil
}

func (e *Engine) opsOfLine(place protocol.SourcePlace) (ops []protocol.ID, _ error) {
	lines := linesIn(place.Paths)
	for _, node := range e.moment(place.At).after.index().ops {
		if _, isOfLine := slices.BinarySearch(lines.of(node.Loc.Attr), place.Line); isOfLine {
			ops = append(ops, protocol.ID(node.ID))
		}
	}
	return ops, nil
}
