package project

import (
	"fmt"
	"strings"
	"testing"

	"github.com/passlens/passlens/core/history"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/syntax"
)

const fused = `HloModule m
%body (p: f32[2,2]) -> f32[2,2] {
  %p = f32[2,2] parameter(0)
  %two = f32[2,2] constant({{2, 2}, {2, 2}})
  %product = f32[2,2] multiply(%p, %two)
  ROOT %turned = f32[2,2] transpose(%product), dimensions={1,0}
}
ENTRY %main (x: f32[2,2]) -> f32[2,2] {
  %x = f32[2,2] parameter(0)
  ROOT %fusion = f32[2,2] fusion(%x), kind=kLoop, calls=%body
}`

func TestEditsOfHLOStayInHLO(t *testing.T) {
	before := ran(fused, Entry{Pass: "symbol-dce"}).Last().After
	find := func(name string) uint32 { return uint32(before.Thaw().Root().Find(name)[0].ID()) }
	text := history.List(before, syntax.Options{AsRead: true}).Text
	transpose, constant, multiply := find("hlo.transpose"), find("hlo.constant"), find("hlo.multiply")
	for want, edit := range map[string]Edit{
		"dimensions={0,1}":       {Kind: SetAttr, Op: transpose, Name: "dimensions", Text: "{0,1}"},
		"({{1, 2}, {3, 4}})":     {Kind: SetAttr, Op: constant, Name: "value", Text: "{{1,2},{3,4}}"},
		"f32[2,2]{0,1} multiply": {Kind: SetType, Op: multiply, Text: "f32[2,2]{0,1}"},
		"add(%p, %two)":          {Kind: SetText, Text: strings.Replace(text, "multiply", "add", 1)},
	} {
		if edit.Op != 0 {
			edit.OpName = before.Find(ir.ID(edit.Op)).Name()
		}
		run := ran(fused, Entry{Pass: "symbol-dce"}, Entry{Edit: must(Pin(before, edit))})
		contains(t, fmt.Sprint(run.Unplaced[1], run.Last().Err, printed(run.Last().After)), want, "calls=%body", "<nil> <nil>")
	}
}
