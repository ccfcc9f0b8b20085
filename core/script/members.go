package script

import (
	"fmt"
	"slices"

	"go.starlark.net/starlark"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
)

// member is a field or a method of the things of one kind, or with nothing for its kind a function.
type member[Self any] struct {
	// parameters are as the manual shows them.
	name, parameters, help string
	get                    func(r *run, self Self) starlark.Value
	call                   func(c *call, self Self) (starlark.Value, error)
}

type nothing struct{}

func field[Self any](name, help string, get func(*run, Self) starlark.Value) member[Self] {
	return member[Self]{name: name, help: help, get: get}
}

func method[Self any](name, parameters, help string, do func(*call, Self) (starlark.Value, error)) member[Self] {
	return member[Self]{name: name, parameters: parameters, help: help, call: do}
}

func function(name, parameters, help string, do func(*call) (starlark.Value, error)) member[nothing] {
	return method(name, parameters, help, func(c *call, _ nothing) (starlark.Value, error) { return do(c) })
}

func (m member[Self]) bind(r *run, self Self) starlark.Value {
	if m.get != nil {
		return m.get(r, self)
	}
	invoke := func(_ *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
		return m.call(&call{r, m.name, args, kwargs}, self)
	}
	return starlark.NewBuiltin(m.name, invoke)
}

// memberOf returns nil if there is none of the name, for which Starlark suggests another.
func memberOf[Self any](r *run, members []member[Self], self Self, name string) starlark.Value {
	at := slices.IndexFunc(members, func(m member[Self]) bool { return m.name == name })
	if at < 0 {
		return nil
	}
	return members[at].bind(r, self)
}

func namesOf[Self any](members []member[Self]) []string {
	return ir.Map(members, func(m member[Self]) string { return m.name })
}

// call is one of a function or a method of ours.
type call struct {
	*run
	function string
	args     starlark.Tuple
	kwargs   []starlark.Tuple
}

// unpack takes the name of each parameter, and a pointer to put it at.
func (c *call) unpack(parameters ...any) error {
	return starlark.UnpackArgs(c.function, c.args, c.kwargs, parameters...)
}

func (c *call) errorf(format string, arguments ...any) (starlark.Value, error) {
	return nil, fmt.Errorf(c.function+": "+format, arguments...)
}

// listOf counts as so many steps as it has items.
func listOf[T any](r *run, items []T, wrap func(T) starlark.Value) starlark.Value {
	r.thread.Steps += uint64(len(items))
	return starlark.NewList(ir.Map(items, wrap))
}

// Words lists all that a script has besides Starlark's own.
func Words() []pass.ScriptWord {
	return slices.Concat(
		wordsOf("", functions()), wordsOf("op", opMembers()), wordsOf("value", valueMembers()),
		wordsOf("block", blockMembers()))
}

func wordsOf[Self any](of string, members []member[Self]) []pass.ScriptWord {
	return ir.Map(members, func(m member[Self]) pass.ScriptWord {
		word := pass.ScriptWord{Of: of, Name: m.name, Help: m.help}
		if m.call != nil {
			word.Call = "(" + m.parameters + ")"
		}
		return word
	})
}

func functions() []member[nothing] {
	return slices.Concat([]member[nothing]{
		function("rule", "name, find, becomes, when=, otherwise=", "Replaces one tree of ops by another", addRule),
		function("rewrite", "name, *ops", "Names the changes that follow, as one rewrite to step to", beginRewrite),
		function("decline", "op, reason", "Gives the answer to “Why not?”, and returns None", decline),
		function("build", "before, name, operands, type=, attrs=, successors=", "Makes an op in front of another", build),
		function("constant", "before, number, type", "Makes a constant in front of an op, and returns its value", constant),
		function("attribute", "text", "Reads an attribute from its MLIR text", attribute),
	}, analysisFunctions())
}
