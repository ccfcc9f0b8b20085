package engine

import (
	"strings"
	"testing"

	"github.com/passlens/passlens/web/protocol"
)

func TestChangesReadByNameAndByField(t *testing.T) {
	const template = `func.func @main(%a: index) {
  %0 = arith.cmpi PREDICATE, %a, %a : index
  %1 = "my.source"() : () -> MEMREF
  %2 = affine.min affine_map<(d0) -> (d0, RESULT)>(%a)
  affine.if affine_set<(d0) : (d0 >= 0, CONSTRAINT)>(%a) {
  }
  return
}
`
	before := strings.NewReplacer("PREDICATE", "slt", "MEMREF", "memref<4x8xf32>",
		"RESULT", "4", "CONSTRAINT", "d0 == 0")
	after := strings.NewReplacer("PREDICATE", "sle", "MEMREF", "memref<4x8xf32, strided<[8, 1], offset: ?>, 3>",
		"RESULT", "d0 + 1", "CONSTRAINT", "-d0 >= 0")
	const banner = "// -----// IR Dump After CSE (cse) //----- //\n"
	log := strings.Replace(banner, "After", "Before", 1) + before.Replace(template) + banner + after.Replace(template)
	e := opened(t, log, "")
	follow(t, e)
	for name, want := range map[string]string{
		"predicate": "slt → sle",
		"type":      "offset 0, memory space default → offset ?, memory space 3",
		"map":       "result 1 4 → result 1 d0 + 1",
		"condition": "constraint 1 d0 == 0 → constraint 1 -d0 >= 0",
	} {
		page, err := e.listMembers(protocol.MemberPage{At: at(1), Name: name, Mark: protocol.Changed})
		same(t, err, nil)
		same(t, page.Members[0].Old+" → "+page.Members[0].New, want)
	}
	compare := must(t, e, protocol.Inspect, protocol.Place{At: at(1), Op: find(t, e, 1, "arith.cmpi")[0]})
	same(t, []string{compare.Attrs[0].Old, compare.Attrs[0].Value}, []string{"slt", "sle"})
	same(t, compare.Attrs[0].Cut, true) // so that an edit starts from the attribute's own text
}

func TestAMisfitIsANote(t *testing.T) {
	const text = "func.func @main(%x: i32) {\n  %0 = arith.divsi %x, %x exact : i32\n  return\n}"
	input := follow(t, opened(t, text, "")).Steps[0]
	same(t, input.Fault, nil)
	same(t, strings.Contains(input.Strangers[0].Message, "'arith.divsi' op does not fit"), true)
}
