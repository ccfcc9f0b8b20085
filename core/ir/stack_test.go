package ir

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestLocationsReadAsStacks(t *testing.T) {
	file := func(text string) *Attr { return Location(PlainLocation, text) }
	name := func(text string, parts ...*Attr) *Attr { return Location(NamedLocation, text, parts...) }
	call := func(callee, caller *Attr) *Attr { return Location(CallSiteLocation, "", callee, caller) }
	fuse := func(parts ...*Attr) *Attr { return Location(FusedLocation, "", parts...) }
	a, b := file(`"a.py":1:2`), file(`"b.py":3:4`)
	inA, inB := Frame{"", "a.py", 1, 2, 1, 2}, Frame{"", "b.py", 3, 4, 3, 4}
	for _, c := range []struct {
		loc  *Attr
		want []Stack
	}{
		{file("unknown"), nil},
		{file(`"C:\\to \22x\22\C3\A9.py":7`), []Stack{{Frames: []Frame{{"", `C:\to "x"é.py`, 7, 0, 7, 0}}}}},
		{file(`"a":1:2 to :9`), []Stack{{Frames: []Frame{{"", "a", 1, 2, 1, 9}}}}},
		{file(`"a":1:2 to 3:4`), []Stack{{Frames: []Frame{{"", "a", 1, 2, 3, 4}}}}},
		{name("jit/add", call(name("f", a), call(b, a))), []Stack{{[]string{"jit/add"}, []Frame{{"f", "a.py", 1, 2, 1, 2}, inB, inA}}}},
		{fuse(name("Add:"), call(a, b)), []Stack{{[]string{"Add:"}, []Frame{inA, inB}}}},
		{call(fuse(a, b), name("main")), []Stack{{Frames: []Frame{inA, {Name: "main"}}}, {Frames: []Frame{inB, {Name: "main"}}}}},
		{call(file("unknown"), b), []Stack{{Frames: []Frame{{Name: "unknown"}, inB}}}},
	} {
		got, whole := Stacks(c.loc)
		if diff := cmp.Diff(c.want, got); diff != "" || !whole {
			t.Errorf("%s (-want +got):\n%s", c.loc, diff)
		}
	}
	vast := a
	for range 60 {
		vast = call(fuse(vast, b), vast)
	}
	if _, whole := Stacks(vast); whole {
		t.Error("a location of 2^60 parts is read whole")
	}
}
