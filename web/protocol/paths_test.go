package protocol

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestPathsMatchByTheirLongestSuffix(t *testing.T) {
	type matches = map[string]PathMatch
	only := func(files ...string) PathMatch { return PathMatch{Files: files} }
	for _, c := range []struct {
		paths, files string
		want         matches
	}{
		{`/ci/a/x.py C:\b\x.py y.py`, "p/a/x.py p/b/x.py ay.py", matches{"/ci/a/x.py": only("p/a/x.py"), `C:\b\x.py`: only("p/b/x.py")}},
		{"../x.py", "a/x.py b/x.py", matches{"../x.py": only("a/x.py", "b/x.py")}},
		{"/ci/x.py ./x.py", "x.py", matches{"/ci/x.py": only("x.py"), "./x.py": only("x.py")}},
		{"/lib/x.py", "mine/x.py", matches{"/lib/x.py": {Files: []string{"mine/x.py"}, NameOnly: true}}},
		{"/lib/x.py /ci/mine/x.py", "mine/x.py", matches{"/ci/mine/x.py": only("mine/x.py")}},
		{"a/x.py b/x.py", "x.py", matches{
			"a/x.py": {Files: []string{"x.py"}, Rival: "b/x.py"}, "b/x.py": {Files: []string{"x.py"}, Rival: "a/x.py"},
		}},
	} {
		if diff := cmp.Diff(c.want, MatchPaths(strings.Fields(c.paths), strings.Fields(c.files))); diff != "" {
			t.Errorf("%s among %s (-want +got):\n%s", c.paths, c.files, diff)
		}
	}
}
