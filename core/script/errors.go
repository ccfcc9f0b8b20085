package script

import (
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"go.starlark.net/resolve"
	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
	"github.com/passlens/passlens/core/pattern"
)

// ruleError is a fault of a rule that shows while no code of the script runs.
type ruleError struct {
	// at is where the rule was given.
	at    syntax.Position
	cause error
}

func (e *ruleError) Error() string { return e.cause.Error() }

func (e *ruleError) Unwrap() error { return e.cause }

// locate gives any error of a run its place in the script.
func (r *run) locate(err error) *pass.ScriptError {
	located := &pass.ScriptError{Script: r.name, Text: r.text, Pos: ir.Pos{Line: 1, Col: 1}, Message: err.Error()}
	if r.subject.Erased() {
		r.subject = r.root
	}
	located.Op, _ = errors.AsType[*ir.Error](r.subject.Errorf("is where the script failed"))
	place := func(at syntax.Position) { located.Pos = ir.Pos{Line: max(at.Line, 1), Col: max(at.Col, 1)} }
	if unparsed, is := errors.AsType[syntax.Error](err); is {
		place(unparsed.Pos)
		located.Message = unparsed.Msg
		if strings.HasPrefix(unparsed.Msg, "got newline") && located.Col == 1 && located.Line > 1 {
			// The parser has gone past the end of the line at fault.
			located.Line--
			located.Col = 1 + int32(utf8.RuneCountInString(strings.Split(r.text, "\n")[located.Line-1]))
		}
	}
	if unresolved, is := errors.AsType[resolve.ErrorList](err); is {
		place(unresolved[0].Pos)
		located.Message = unresolved[0].Msg
	}
	if ofRule, is := errors.AsType[*ruleError](err); is {
		place(ofRule.at)
	}
	if failed, is := errors.AsType[*starlark.EvalError](err); is {
		frames := slices.DeleteFunc(slices.Clone(failed.CallStack), func(frame starlark.CallFrame) bool {
			return frame.Pos.Filename() != r.name
		})
		if len(frames) > 0 {
			place(frames.At(0).Pos)
		}
		located.Message, located.Stack = failed.Msg, stackOf(frames)
	}
	if r.limits.exceeded != "" {
		located.Message = r.limits.exceeded
	}
	if mistake, is := errors.AsType[*pattern.Error](err); is {
		r.pointInto(located, mistake)
	}
	return located
}

func stackOf(frames starlark.CallStack) (stack []pass.ScriptCall) {
	const mostCalls = 20
	for _, frame := range slices.Backward(frames) {
		call := pass.ScriptCall{Function: frame.Name, Line: int(frame.Pos.Line)}
		if frame.Name == "<toplevel>" {
			call.Function = ""
		}
		if last := len(stack) - 1; last >= 0 && stack[last].Function == call.Function && stack[last].Line == call.Line {
			stack[last].Repeats++
		} else if len(stack) < mostCalls {
			stack = append(stack, call)
		}
	}
	return stack
}

// pointInto moves an error into the text of a tree, if that is written out in the lines of the rule.
func (r *run) pointInto(located *pass.ScriptError, mistake *pattern.Error) {
	const linesOfARule = 4
	lines := strings.Split(r.text, "\n")
	for i := int(located.Line) - 1; i < min(int(located.Line)+linesOfARule, len(lines)); i++ {
		at := max(strings.LastIndex(lines[i], `"`+mistake.Text+`"`), strings.LastIndex(lines[i], "'"+mistake.Text+"'"))
		if at >= 0 {
			column := utf8.RuneCountInString(lines[i][:at+1+mistake.Offset]) + 1
			located.Pos, located.Message = ir.Pos{Line: int32(i + 1), Col: int32(column)}, mistake.Message
			return
		}
	}
}
