package project

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/passlens/passlens/core/ir"
)

// statement is an op of a random program. Its tag, which the text need not show, says which op it truly is.
type statement struct {
	tag      int
	name     string
	value    int
	operands []int // tags; those below firstTag are arguments
}

const firstTag = 2

// sketch is a function with many twins.
type sketch struct {
	statements []statement
	lastTag    int
	// renumbered names values by their place, as a compiler does, and not by their tags, as a person would keep them.
	renumbered bool
}

func newSketch(random *rand.Rand, renumbered bool) *sketch {
	s := &sketch{lastTag: firstTag - 1, renumbered: renumbered}
	for range 6 + random.IntN(20) {
		s.insert(random, len(s.statements))
	}
	results := statement{tag: -1, name: "return"}
	for i, op := range s.statements {
		uses := func(user statement) bool { return slices.Contains(user.operands, op.tag) }
		if !slices.ContainsFunc(s.statements[i:], uses) {
			results.operands = append(results.operands, op.tag)
		}
	}
	s.statements = append(s.statements, results)
	return s
}

func (s *sketch) valueBefore(random *rand.Rand, at int) int {
	back := 1 + random.IntN(4)
	if back > at {
		return random.IntN(firstTag)
	}
	return s.statements[at-back].tag
}

func (s *sketch) insert(random *rand.Rand, at int) {
	names := []string{"tf.Const", "tf.Sin", "tf.Square", "tf.AddV2", "tf.Sub"}
	kind := random.IntN(len(names))
	s.lastTag++
	op := statement{tag: s.lastTag, name: names[kind], value: 2 + random.IntN(2)}
	for range (kind + 1) / 2 {
		op.operands = append(op.operands, s.valueBefore(random, at))
	}
	s.statements = slices.Insert(s.statements, at, op)
}

func (s *sketch) redirect(from, to, after int) {
	for _, user := range s.statements[after+1:] {
		for i := range user.operands {
			if user.operands[i] == from {
				user.operands[i] = to
			}
		}
	}
}

// change adds, splices in, removes, alters or moves an op.
func (s *sketch) change(random *rand.Rand) {
	at := random.IntN(len(s.statements) - 1)
	op, next := s.statements[at], s.statements[at+1]
	switch random.IntN(5) {
	case 0:
		s.insert(random, at)
	case 1:
		s.insert(random, at+1)
		s.redirect(op.tag, s.lastTag, at+1)
	case 2:
		s.redirect(op.tag, s.valueBefore(random, at), at)
		s.statements = slices.Delete(s.statements, at, at+1)
	case 3:
		s.statements[at].value++
		if len(op.operands) > 0 {
			op.operands[0] = s.valueBefore(random, at)
		}
	case 4:
		if next.name != "return" && !slices.Contains(next.operands, op.tag) {
			s.statements[at], s.statements[at+1] = next, op
		}
	}
}

// input returns the text, and the tag of each of its lines from 1.
func (s *sketch) input() input {
	types := func(count int) string { return strings.Join(slices.Repeat([]string{"tensor<f32>"}, count), ", ") }
	name := func(tag int) string {
		at := slices.IndexFunc(s.statements, func(op statement) bool { return op.tag == tag })
		if s.renumbered && at >= 0 {
			tag = firstTag + at
		}
		return fmt.Sprintf("%%v%d", tag)
	}
	results := len(s.statements[len(s.statements)-1].operands)
	lines := []string{fmt.Sprintf("func.func @main(%%v0: tensor<f32>, %%v1: tensor<f32>) -> (%s) {", types(results))}
	tags := []int{0, -2}
	for _, op := range s.statements {
		operands := strings.Join(ir.Map(op.operands, name), ", ")
		line := fmt.Sprintf("%s = %q(%s) : (%s) -> tensor<f32>", name(op.tag), op.name, operands,
			types(len(op.operands)))
		switch op.name {
		case "tf.Const":
			line = strings.Replace(line, "()", fmt.Sprintf("() {value = dense<%d.0> : tensor<f32>}", op.value), 1)
		case "return":
			line = fmt.Sprintf("return %s : %s", operands, types(results))
		}
		lines, tags = append(lines, line), append(tags, op.tag)
	}
	return input{strings.Join(lines, "\n") + "\n}\n", tags}
}
