package ir

import (
	"runtime"
	"strconv"
	"testing"
	"weak"
)

func TestEqualAttributesStayOneThroughSweeps(t *testing.T) {
	build := func(i int) *Attr {
		name := String(strconv.Itoa(i))
		return Dict(Named("name", name), Named("type", OfType(Tensor(F32, int64(i)))), Named("list", Array(name, Int64(i))))
	}
	kept := map[int]*Attr{}
	for i := range 20 * fewestSlots {
		if a := build(i); i%7 == 0 {
			kept[i] = a
		}
		if i%fewestSlots == 0 {
			runtime.GC()
		}
	}
	for i, a := range kept {
		if build(i) != a || build(i+1) == a {
			t.Fatalf("%s is not the one attribute of its text", a)
		}
	}
}

func TestValuesOfOneHashAreToldApart(t *testing.T) {
	var table internTable[string]
	intern := func(text string) *string {
		return table.intern(1, func(s *string) bool { return *s == text }, func() *string { return &text })
	}
	a, b := intern("a"), intern("b")
	if a == b || intern("a") != a || intern("b") != b {
		t.Errorf("got %q and %q", *intern("a"), *intern("b"))
	}
}

func TestWhatNobodyHoldsIsFreed(t *testing.T) {
	attr := weak.Make(String("held by nobody"))
	typ := weak.Make(OpaqueType("!nobody.holds"))
	runtime.GC()
	if attr.Value() != nil || typ.Value() != nil {
		t.Errorf("%v and %v are still there", attr.Value(), typ.Value())
	}
}
