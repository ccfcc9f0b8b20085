package pass_test

import (
	"errors"
	"testing"

	"github.com/passlens/passlens/core/pass"
)

// Any text gives an error with a place in it, or steps that read back as they print.
func FuzzPipeline(f *testing.F) {
	f.Add("builtin.module(func.func(cse,canonicalize{max-iterations=3 top-down=false}),any(inline))")
	f.Add(`tf-simple-device-assignment{default-device="a b"}, tf-standard-pipeline`)
	f.Add(`tf-simple-device-assignment{default-device="{"}`)
	f.Fuzz(func(t *testing.T, text string) {
		pipeline, err := pass.Parse(text)
		if fault, is := errors.AsType[*pass.PipelineError](err); err != nil && (!is || fault.Offset > len(text) || fault.Error() == "") {
			t.Fatalf("%v has no place", err)
		}
		for _, step := range pipeline {
			if again, err := pass.Parse(step.String()); err != nil || len(again) != 1 || again[0].String() != step.String() {
				t.Fatalf("%s reads back as %v, %v", step, again, err)
			}
		}
	})
}
