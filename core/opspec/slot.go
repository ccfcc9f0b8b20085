package opspec

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/passlens/passlens/core/ir"
)

// Slot is an operand, a result, a region or a successor, or a run of them.
type Slot struct {
	ir.Run
	// Types is nil if any type will do.
	Types *Constraint
	// Tie is nil unless the type follows from another.
	Tie     *Tie
	Effects []Effect
}

// Tie gives a slot's type from that of another operand, result or attribute.
type Tie struct {
	To  string
	Via func(*ir.Type) *ir.Type
	// Same says that the two types are equal, so that either gives the other.
	Same bool
}

var tieFunctions = map[string]func(*ir.Type) *ir.Type{
	"":     func(t *ir.Type) *ir.Type { return t },
	"elem": (*ir.Type).Elem,
	"bool": func(t *ir.Type) *ir.Type { return t.WithElem(ir.I1) },
}

// entries splits the text of a list.
func entries(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for entry := range strings.SplitSeq(text, ";") {
			if entry = strings.TrimSpace(entry); entry != "" && !yield(entry) {
				return
			}
		}
	}
}

// Named returns the slots that a text in the package's notation lists. A mistake in it is a panic.
func Named(text string) (slots []Slot) {
	for entry := range entries(text) {
		entry, effects, _ := strings.Cut(entry, " @")
		name, types, _ := strings.Cut(entry, ":")
		slot := Slot{Run: runNamed(name), Effects: Acts(strings.ReplaceAll(effects, "@", ""))}
		types, tie, isTied := strings.Cut(types, "=")
		if isTied {
			slot.Tie = tieOf(tie)
		}
		slot.Types = constraintOf(strings.TrimSpace(types))
		slots = append(slots, slot)
	}
	return slots
}

func runNamed(name string) ir.Run {
	if name, isRun := strings.CutSuffix(name, "..."); isRun {
		return ir.Run{Name: name, Arity: ir.Variadic}
	}
	if name, isOptional := strings.CutSuffix(name, "?"); isOptional {
		return ir.Run{Name: name, Arity: ir.Optional}
	}
	return ir.Run{Name: name}
}

func tieOf(text string) *Tie {
	function, name := splitCall(text)
	if name == "" {
		function, name = "", function
	}
	if tieFunctions[function] == nil {
		panic(fmt.Sprintf("the tie %q has an unknown function", text))
	}
	return &Tie{To: name, Via: tieFunctions[function], Same: function == ""}
}

// splitCall splits `head(inside)`. Without parentheses, all is head.
func splitCall(text string) (head, inside string) {
	head, inside, _ = strings.Cut(text, "(")
	return head, strings.TrimSuffix(inside, ")")
}

// SlotIndex returns the index of the slot of a name, or -1.
func SlotIndex(slots []Slot, name string) int {
	return slices.IndexFunc(slots, func(slot Slot) bool { return slot.Name == name })
}

// countOf returns how many values the slots may have together.
func countOf(slots []Slot) (count Count) {
	for _, slot := range slots {
		switch slot.Arity {
		case ir.One:
			count.Least++
			count.Most++
		case ir.Optional:
			count.Most++
		case ir.Variadic:
			count.Most += many
		}
	}
	return count
}

// TypeNamed returns the type of the first operand or result in a slot, or of an attribute. It is nil if there is none.
func TypeNamed(op *ir.Op, name string) *ir.Type {
	switch spec := Of(op); {
	case SlotIndex(spec.Operands, name) >= 0:
		return op.Input(name).Type()
	case SlotIndex(spec.Results, name) >= 0:
		return op.Output(name).Type()
	}
	return op.Attr(name).Type()
}

// ResultName suggests a name for result i, or "" to group it with the one before. It is nil for an op that has none.
func (s *Op) ResultName() func(op *ir.Op, i int) string {
	if s.NameResult == nil && s.Traits&ir.NamedResults != 0 {
		return nameBySlot
	}
	return s.NameResult
}

func nameBySlot(op *ir.Op, i int) string {
	for k, slot := range Of(op).Results {
		if start, end := op.ResultRun(k); start == i && end > start {
			return slot.Name
		}
	}
	return ""
}

// Passing is how a branch hands operands to the arguments of its successors.
type Passing struct {
	Range func(op *ir.Op, successor int) (start, end int)
	Set   func(op *ir.Op, successor int, values []*ir.Value)
	// Taken, if set, returns the successor that is taken if the first operand is a constant integer.
	Taken func(op *ir.Op, constant *ir.Attr) int
}

// PassesRuns is for a branch that has one run of operands for each successor.
func PassesRuns(names ...string) *Passing {
	return &Passing{
		Range: func(op *ir.Op, successor int) (start, end int) { return op.InputRange(names[successor]) },
		Set:   func(op *ir.Op, successor int, values []*ir.Value) { op.SetInput(names[successor], values...) },
	}
}

// SlotOf returns the slot that an operand belongs to, or nil if the op's spec has none for it.
func SlotOf(op *ir.Op, operand int) *Slot {
	slots := Of(op).Operands
	for k := range slots {
		if start, end := op.OperandRun(k); start <= operand && operand < end {
			return &slots[k]
		}
	}
	return nil
}
