package syntax_test

import (
	"strings"
	"testing"

	"github.com/passlens/passlens/core/syntax"
)

const withAliases = `#even = affine_set<(i) : (i mod 2 == 0)>
#map = affine_map<(i) -> (i + 2)>
#shift = affine_map<(i) -> (i + 1)>
"a.outer"() <{own = affine_map<() -> (7)>}> ({
  %0 = "a.inner"() {in = #a.b<affine_map<() -> (8)>>, set = #even, text = "affine_map<"} : () -> memref<4xf32, #shift>
}) {first = affine_map<() -> (9)>, second = #map} : () -> ()
`

// The text is what mlir-opt prints.
func TestAliasesAreNumberedAsInMLIR(t *testing.T) {
	const want = `#map = affine_map<(d0) -> (d0 + 1)>
#map1 = affine_map<() -> (9)>
#map2 = affine_map<(d0) -> (d0 + 2)>
#set = affine_set<(d0) : (d0 mod 2 == 0)>
module {
  "a.outer"() <{own = affine_map<() -> (7)>}> ({
    %0 = "a.inner"() {in = #a.b<affine_map<() -> (8)>>, set = #set, text = "affine_map<"} : () -> memref<4xf32, #map>
  }) {first = #map1, second = #map2} : () -> ()
}
`
	listing := syntax.List(mustParse(t, withAliases), syntax.Options{})
	if listing.Text != want {
		t.Fatalf("got\n%s", listing.Text)
	}
	for i, ends := range [][2]string{{"module {", "\n}"}, {`"a.outer"`, "#map2} : () -> ()"}, {"%0 = ", "#map>"}} {
		text := listing.Text[listing.Spans[i].Start:listing.Spans[i].End]
		if !strings.HasPrefix(text, ends[0]) || !strings.HasSuffix(text, ends[1]) {
			t.Errorf("span #%d has %q", i, text)
		}
	}
}

func TestAliasesKeepTheirNamesAsRead(t *testing.T) {
	got := syntax.Print(mustParse(t, withAliases), syntax.Options{AsRead: true})
	for _, want := range []string{"memref<4xf32, #shift>", "set = #even", "first = #map1, second = #map}"} {
		if !strings.Contains(got, want) {
			t.Errorf("%q is not in\n%s", want, got)
		}
	}
	mustParse(t, got)
}

// The text is what mlir-opt prints.
func TestAliasesComeAfterThoseInThem(t *testing.T) {
	const text = `#loop_unroll = #llvm.loop_unroll<disable = true>
#map = affine_map<() -> (1)>
#loop_annotation = #llvm.loop_annotation<unroll = #loop_unroll>
module {
  "a.b"() {first = #loop_annotation, second = #map} : () -> ()
}
`
	if got := syntax.Print(mustParse(t, text), syntax.Options{}); got != text {
		t.Errorf("got\n%s", got)
	}
}
