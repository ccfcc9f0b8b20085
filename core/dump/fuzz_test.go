package dump

import (
	"testing"

	"github.com/passlens/passlens/core/read"
)

// Whatever two files hold, they are refused or give a timeline in which every step has IR.
func FuzzDump(f *testing.F) {
	one, two := module(function("f", 1), function("g", 1)), module(function("f", 2), function("g", 1))
	f.Add(entry("Before CSE (cse)", one)+entry("After CSE (cse)", two), "", uint8(0))
	f.Add(entry("Before A (a) ('func.func' operation: @f)", one)+entry("After A Failed (a)", "x:1:1: error: 'my.op' op no\n"+function("f", 3)), "", uint8(1))
	f.Add("// *** IR Dump After X ***\n#m = 1\n"+function("f", 1)+entry("After CSEPass: cse{a=1}", function("g", 2)), "I0101 noise\r\n", uint8(2))
	f.Add(one, two+`{-# external_resources: { mlir_reproducer: { pipeline: "builtin.module(cse)" } } #-}`, uint8(1))
	f.Fuzz(func(t *testing.T, first, second string, jump uint8) {
		files := []read.File{{Name: "m.0001.bridge.before_CSE.mlir", Text: first}, {Name: "m.0002.bridge.after_CSE.mlir", Text: second}}
		if second == "" {
			files = []read.File{{Name: "compiler.log", Text: first}}
		}
		d, err := tryOpen(files...)
		if err != nil || len(d.Passes) == 0 {
			return
		}
		d.Step(int(jump) % (len(d.Passes) + 1))
		for i, step := range d.Whole().Steps {
			if step.Before == nil || step.After == nil || step.Diff() == nil {
				t.Fatalf("step %d has no IR", i)
			}
		}
	})
}
