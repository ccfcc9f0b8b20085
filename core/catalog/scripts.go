package catalog

import (
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
)

// Script returns the pass that a user has written. A mistake in its text shows when it runs.
func Script(name, text string) *pass.Pass {
	return &pass.Pass{
		Name: name, Class: name, On: pass.Any, Summary: name, Script: text,
		Run: func(c *pass.Context, op *ir.Op) error { return runScript(c, op, name, text) },
	}
}
