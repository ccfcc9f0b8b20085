package ir

import (
	"slices"
	"strconv"
	"strings"
)

// Frame is a place in a source file, with the name that the location gives it. Either may be missing.
type Frame struct {
	Name, File string
	// Lines and columns are as the location has them, or 0. Without a range, the last are the first.
	Line, Column, LastLine, LastColumn int
}

// Stack is a place and the calls that lead to it, the innermost first.
type Stack struct {
	// Names are given to the stack as a whole, as "jit(f)/add" is.
	Names  []string
	Frames []Frame
}

// maxStackParts bounds the reading of a location. Through aliases, a short text can name very many parts.
const maxStackParts = 2000

// Stacks reads a location as call stacks, of which a fused one has several. It reports whether it has read all.
func Stacks(loc *Attr) (stacks []Stack, whole bool) {
	r := &stackReader{room: maxStackParts}
	return r.read(loc), r.room >= 0
}

type stackReader struct{ room int }

func (r *stackReader) read(loc *Attr) []Stack {
	r.room--
	if loc == nil || r.room < 0 {
		return nil
	}
	switch LocationForm(loc.bits) {
	case NamedLocation:
		return r.named(loc)
	case CallSiteLocation:
		return r.called(r.read(loc.elems[0]), r.read(loc.elems[1]))
	case FusedLocation:
		return r.fused(loc.elems)
	}
	if frame, isInFile := FrameOf(loc); isInFile {
		return []Stack{{Frames: []Frame{frame}}}
	}
	return nil
}

func (r *stackReader) named(loc *Attr) []Stack {
	var stacks []Stack
	if len(loc.elems) > 0 {
		if frame, isInFile := FrameOf(loc.elems[0]); isInFile {
			frame.Name = loc.str
			return []Stack{{Frames: []Frame{frame}}}
		}
		stacks = r.read(loc.elems[0])
	}
	if len(stacks) == 0 {
		stacks = make([]Stack, 1)
	}
	stacks[0].Names = slices.Insert(stacks[0].Names, 0, loc.str)
	return stacks
}

// called gives a stack for each way from a caller to a callee.
func (r *stackReader) called(callees, callers []Stack) (stacks []Stack) {
	if len(callers) == 0 {
		return callees
	}
	if len(callees) == 0 {
		callees = []Stack{{Frames: []Frame{{Name: "unknown"}}}}
	}
	for _, callee := range callees {
		for _, caller := range callers {
			frames := slices.Concat(callee.Frames, caller.asFrames())
			if len(stacks) > 0 {
				r.room -= len(frames)
			}
			if r.room < 0 && len(stacks) > 0 {
				return stacks
			}
			if len(callee.Frames) == 0 {
				stacks = append(stacks, Stack{Frames: slices.Concat(callee.asFrames(), frames)})
			} else {
				stacks = append(stacks, Stack{slices.Clone(callee.Names), frames})
			}
		}
	}
	return stacks
}

// asFrames makes a frame of the names, for a stack that is a part of another.
func (s Stack) asFrames() []Frame {
	if len(s.Names) == 0 {
		return s.Frames
	}
	return slices.Concat([]Frame{{Name: strings.Join(s.Names, " ")}}, s.Frames)
}

// fused gives the parts that are only names to the next stack, as TensorFlow means them.
func (r *stackReader) fused(parts []*Attr) (stacks []Stack) {
	var names []string
	for _, part := range parts {
		for _, stack := range r.read(part) {
			names = append(names, stack.Names...)
			if len(stack.Frames) > 0 {
				stacks, names = append(stacks, Stack{names, stack.Frames}), nil
			}
		}
	}
	if len(names) > 0 {
		stacks = append(stacks, Stack{Names: names})
	}
	return stacks
}

// FrameOf reads a plain location in a file: "f":1, "f":1:2, "f":1:2 to :5 or "f":1:2 to 3:4.
func FrameOf(loc *Attr) (frame Frame, isInFile bool) {
	end := strings.LastIndexByte(loc.str, '"')
	if LocationForm(loc.bits) != PlainLocation || end < 1 {
		return frame, false
	}
	pair := func(text string) (line, column int) {
		first, second, _ := strings.Cut(text, ":")
		line, _ = strconv.Atoi(first)
		column, _ = strconv.Atoi(second)
		return line, column
	}
	start, last, isRange := strings.Cut(strings.ReplaceAll(loc.str[end+1:], " ", ""), "to")
	frame.File, _ = Unescape(loc.str[1:end]) // the lexer has checked it
	frame.Line, frame.Column = pair(strings.TrimPrefix(start, ":"))
	frame.LastLine, frame.LastColumn = frame.Line, frame.Column
	if isRange {
		frame.LastLine, frame.LastColumn = pair(last)
		frame.LastLine = max(frame.LastLine, frame.Line)
	}
	return frame, true
}
