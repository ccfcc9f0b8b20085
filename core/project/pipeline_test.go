package project

import (
	"cmp"
	"strings"
	"testing"

	"github.com/passlens/passlens/core/ir"
)

func TestThePipelineKeepsEditsAndPassesThatAreOff(t *testing.T) {
	edit := Entry{Edit: Edit{Kind: SetText}}
	old := []Entry{{Pass: "cse"}, {Pass: "inline"}, edit, {Pass: "symbol-dce", Off: true}, {Pass: "canonicalize"}, edit}
	for _, c := range []struct{ from, to, want string }{
		{"", "", "cse inline * -symbol-dce canonicalize *"},
		{"cse", "tf-shape-inference", "tf-shape-inference inline * -symbol-dce canonicalize *"},
		{"cse", "", "inline * -symbol-dce canonicalize *"},
		{"cse", "// a note\ncse,cse", "cse cse inline * -symbol-dce canonicalize *"},
		{"inline", "cse", "cse cse * -symbol-dce canonicalize *"},
		{"inline", "// inline\ncse", "cse -inline * cse -symbol-dce canonicalize *"},
		{"// ", "", "cse inline * symbol-dce canonicalize *"},
		{PipelineText(old), "", "* *"},
	} {
		passes := must(ReadPipeline(strings.Replace(PipelineText(old), c.from, c.to, 1)))
		words := ir.Map(WithPasses(old, passes), func(entry Entry) string {
			if entry.Off {
				return "-" + entry.Pass
			}
			return cmp.Or(entry.Pass, "*")
		})
		if got := strings.Join(words, " "); got != c.want {
			t.Errorf("with %q for %q: got %s, want %s", c.to, c.from, got, c.want)
		}
	}
}
