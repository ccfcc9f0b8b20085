package pass

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/passlens/passlens/core/ir"
)

// ScriptError is a fault in a pass that the user wrote, at a place in its text. It unwraps to an *ir.Error on the op
// that the script was at.
type ScriptError struct {
	// Script is the name of the pass, and Text all that the user wrote.
	Script, Text string
	ir.Pos
	Message string
	// Stack has the calls that led there, the innermost first.
	Stack []ScriptCall
	Op    *ir.Error
}

// ScriptCall is a line in a function of a script. The function of its top level is "".
type ScriptCall struct {
	Function string
	Line     int
	// Repeats counts the calls from the same line that it stands for besides itself.
	Repeats int `json:",omitempty"`
}

func (c ScriptCall) String() string {
	text := fmt.Sprintf("line %d, in %s", c.Line, c.Function)
	if c.Function == "" {
		text = fmt.Sprintf("line %d, at the top level", c.Line)
	}
	if c.Repeats > 0 {
		text += fmt.Sprintf(" (%d times)", c.Repeats+1)
	}
	return text
}

func (e *ScriptError) Error() string {
	return fmt.Sprintf("the script %s, line %d: %s", e.Script, e.Line, e.Message)
}

func (e *ScriptError) Unwrap() error {
	located := *e.Op
	located.Message = e.Error()
	return &located
}

// Render returns the error as a compiler prints it, with its line and its stack.
func (e *ScriptError) Render(file string) string {
	var text strings.Builder
	text.WriteString((&ir.Error{Pos: e.Pos, Message: e.Message}).Render(file, e.Text, 1))
	for _, call := range e.Stack {
		fmt.Fprintf(&text, "  %s\n", call)
	}
	return text.String()
}

// ScriptWord is a name that a script can use.
type ScriptWord struct {
	// Of is "op", "value" or "block" for a member, and "" for a function.
	Of, Name string
	// Call has the parameters in parentheses, and is "" for a field.
	Call, Help string
}

var scriptName = regexp.MustCompile(`^[\w][\w.-]*$`)

// CheckScriptName says why a pipeline could not name a script so, or returns nil.
func CheckScriptName(name string) error {
	if !scriptName.MatchString(name) {
		return fmt.Errorf("%q cannot name a pass: use letters, digits, '_', '.' and '-'", name)
	}
	return nil
}
