// Package script runs the passes that users write in Starlark; docs/scripts.md describes what they can call. A script
// is given the IR and nothing else: it cannot load, read or write anything, and it is stopped if it does not end.
package script

import (
	"errors"
	"strings"

	"go.starlark.net/lib/math"
	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
	"github.com/passlens/passlens/core/rewrite"
	"github.com/passlens/passlens/core/verify"
)

// entryPoint is the function that gets the module.
const entryPoint = "run"

var dialect = &syntax.FileOptions{Set: true, While: true, TopLevelControl: true, GlobalReassign: true, Recursion: true}

// run is one run of a script.
type run struct {
	*pass.Context
	name, text string
	root       *ir.Op
	thread     *starlark.Thread
	limits     limits
	rules      []rewrite.Pattern
	// hasBegun says that the top level of the script has ended.
	hasBegun bool
	// subject is the op that the script was last seen to work on.
	subject *ir.Op
	// rewriter is nil unless lastRule is at work, on ruleRoot.
	rewriter *rewrite.Rewriter
	lastRule *rule
	ruleRoot *ir.Op
	units    units
	analyses analyses
	printed  int
}

// Run runs a script on an op. A fault in the script is a *pass.ScriptError.
func Run(c *pass.Context, root *ir.Op, name, text string) (err error) {
	if root.Erased() {
		return nil // by its run on another function
	}
	text = strings.ReplaceAll(strings.TrimPrefix(text, "\uFEFF"), "\r\n", "\n")
	r := &run{Context: c, name: name, text: text, root: root, subject: root}
	r.thread = &starlark.Thread{Print: r.print, Load: refuseLoad}
	r.watch()
	defer func() {
		if failure := recover(); failure != nil {
			err = r.blameInvalidIR(failure)
		}
	}()
	if err := r.all(); err != nil {
		return r.locate(err)
	}
	return nil
}

func refuseLoad(*starlark.Thread, string) (starlark.StringDict, error) {
	return nil, errors.New("a script cannot load others")
}

func (r *run) all() error {
	globals, isEmpty, err := r.topLevel()
	if err != nil {
		return err
	}
	r.hasBegun = true
	if err := r.applyRules(); err != nil {
		return err
	}
	function := globals[entryPoint]
	if function == nil && len(r.rules) == 0 && !isEmpty {
		return errors.New("the script has no rule and no function run(module), so it would do nothing")
	}
	if len(r.rules) == 0 || function != nil {
		r.Otherwise(r.root, r.name, "the script leaves it as it is, and gives no reason; decline(op, reason) gives one")
	}
	if function == nil {
		return nil
	}
	r.subject = r.root
	_, err = starlark.Call(r.thread, function, starlark.Tuple{r.op(r.root)}, nil)
	return err
}

// topLevel leaves the globals open to change, since a pass often keeps a table there.
func (r *run) topLevel() (globals starlark.StringDict, isEmpty bool, err error) {
	file, err := dialect.Parse(r.name, r.text, 0)
	if err != nil {
		return nil, false, err
	}
	meterOperators(file)
	predeclared := r.predeclared()
	program, err := starlark.FileProgram(file, predeclared.Has)
	if err != nil {
		return nil, false, err
	}
	globals, err = program.Init(r.thread, predeclared)
	return globals, len(file.Stmts) == 0, err
}

func (r *run) predeclared() starlark.StringDict {
	names := r.meters()
	names["math"] = math.Module
	for _, function := range functions() {
		names[function.name] = function.bind(r, nothing{})
	}
	return names
}

func (r *run) print(_ *starlark.Thread, line string) {
	const mostLines, longestLine = 200, 2000
	r.printed++
	switch {
	case r.printed <= mostLines:
		r.Remark(r.root, "%.*s", longestLine, line)
	case r.printed == mostLines+1:
		r.Remark(r.root, "the rest of what the script prints is left out")
	}
}

// blameInvalidIR takes a panic for the fault of the script if that has left IR on which nothing can rely.
func (r *run) blameInvalidIR(failure any) error {
	invalid, isInvalid := errors.AsType[*ir.Error](verify.Program(r.root.Program()))
	if !isInvalid {
		panic(failure)
	}
	invalid.Message += " (in the middle of " + r.name + ")"
	return invalid
}
