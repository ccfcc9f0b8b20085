package syntax_test

import (
	"strings"
	"testing"

	"github.com/passlens/passlens/core/syntax"
)

func TestLimits(t *testing.T) {
	var doubling strings.Builder
	doubling.WriteString("#a = [1, 2, 3]\n")
	for name := "#a"; len(name) < 40; name += "a" {
		doubling.WriteString(name + "a = [" + name + ", " + name + "]\n")
	}
	deep := func(text string) string { return strings.Repeat(text, 2*syntax.MaxNesting) }
	for name, text := range map[string]string{
		"ops":             strings.Repeat("%0 = a.b\n", syntax.MaxOps+1),
		"regions":         deep("\"a.b\"() ({\n"),
		"unknown regions": deep("a.b {\n"),
		"attributes":      "#a = " + deep("["),
		"types":           "!a = " + deep("tuple<"),
		"dimensions":      "!a = tensor<" + deep("1x") + "f32>",
		"aliases":         doubling.String(),
	} {
		if _, err := syntax.Parse(text); err == nil || !strings.Contains(err.Error(), "the limit") {
			t.Errorf("too many %s: got %v, want the limit named", name, err)
		}
	}
}
