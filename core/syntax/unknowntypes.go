package syntax

import (
	"slices"

	"github.com/passlens/passlens/core/ir"
)

// proofs is what an unknown form shows of types. A type behind a colon alone proves nothing of a result: it is that
// of the memref in `memref.load %m[%i] : memref<4xf32>`.
type proofs struct {
	// arrows holds what follows each arrow.
	arrows [][]outcome
	// ties are the starts of the values that follow an arrow.
	ties map[int]bool
	// signature has the types that may be those of all operands.
	signature []*ir.Type
	// listed counts the values of a plain list, `%a, %b`, before the first colon, and passed holds one in parentheses.
	listed   int
	passed   []Ref
	listEnd  int // of the last list that was looked at
	claims   []claim
	sawColon bool
	// from is the a of `: a -> b`.
	from *ir.Type
}

// outcome is a result's type or, if that is nil, the operand whose type it has.
type outcome struct {
	typ  *ir.Type
	tied Ref
}

// claim is the types that a user gives to some of its operands.
type claim struct {
	values []Ref
	types  []*ir.Type
}

// watchTypes looks ahead from the start of a piece.
func (s *skimmer) watchTypes() {
	switch {
	case s.isolated:
	case s.AtOperand():
		if s.token.start >= s.listEnd {
			s.Foresees(s.valueList)
		}
	case s.depth > 0:
	case s.At(":") && !s.sawColon:
		s.sawColon = true
		s.Foresees(s.operandTypes)
	case s.At("->"):
		s.Foresees(s.arrow)
	case s.sawColon && (s.At("to") || s.At("into")):
		s.Foresees(s.conversion)
	}
}

// valueList reads `%a, %b`, and in brackets the `: f32, i32` that goes with it.
func (s *skimmer) valueList() bool {
	values := s.Operands()
	s.listEnd = s.previous
	switch {
	case s.depth == 0:
		if s.atFirstColon() {
			s.listed = len(values)
		}
	case s.depth == 1 && s.last == "(" && s.Accept(")"):
		if s.atFirstColon() {
			s.passed = values
		}
	case (s.last == "(" || s.last == ",") && s.Accept(":"):
		if types := s.typeRun(); s.At(")") || s.At(",") {
			s.claims = append(s.claims, claim{values, types})
		}
	}
	return true
}

// atFirstColon passes over attributes, and reports whether the op's types follow.
func (s *skimmer) atFirstColon() bool {
	if s.At("{") && !s.atRegion() {
		s.Bracketed()
	}
	return s.At(":") && !s.sawColon
}

// typeRun reads types with commas between them, and leaves a comma that something else follows.
func (s *skimmer) typeRun() []*ir.Type {
	types := []*ir.Type{s.Type()}
	another := func() bool {
		s.Expect(",")
		types = append(types, s.Type())
		return true
	}
	for more := true; more; {
		more = s.At(",") && s.attempt(another)
	}
	return types
}

// operandTypes reads `: (a, b) ->`, or the `: a, b` behind a plain list where it cannot be about results.
func (s *skimmer) operandTypes() bool {
	s.next()
	if s.At("(") {
		var types []*ir.Type
		s.List("(", ")", func() {
			types = append(types, s.Type())
			s.skipSizes()
		})
		if s.At("->") {
			s.signature = types
			s.claims = append(s.claims, claim{s.passed, types})
		}
		return true
	}
	types := s.typeRun()
	if len(types) == 1 && s.At("->") {
		s.from = types[0]
	}
	leadsOn := s.At("->") || s.At("to") || s.At("into")
	if len(types) == s.listed && (leadsOn || s.draft.NamedResults == 0 && s.atBoundary()) {
		s.signature = types
	}
	return true
}

// arrow reads `-> a, b` or `-> (a, b)`.
func (s *skimmer) arrow() bool {
	s.next()
	var outcomes []outcome
	result := func() bool {
		outcomes = append(outcomes, s.outcome())
		return true
	}
	if s.At("(") {
		s.List("(", ")", func() { result() })
	} else {
		for more := result(); more && len(outcomes) < s.draft.NamedResults; {
			more = s.Accept(",") && s.attempt(result)
		}
	}
	// A word may make something else of the type, as in `-> tensor<4xf32> in !stream.resource<*>`.
	if !s.AtWord() || s.At("attributes") || s.atBoundary() {
		s.arrows = append(s.arrows, outcomes)
	}
	return true
}

// outcome reads a type, `%operand` or `%operand as type`.
func (s *skimmer) outcome() (read outcome) {
	if s.AtOperand() {
		read.tied = s.Operand()
		if s.At(":") {
			s.expected("a tied result")
		}
		if s.ties == nil {
			s.ties = map[int]bool{}
		}
		s.ties[read.tied.start] = true
	}
	if read.tied.name == "" || s.Accept("as") {
		read.typ = s.Type()
	}
	s.skipSizes()
	return read
}

// skipSizes passes over the `{%n}` that may cling to a type.
func (s *skimmer) skipSizes() {
	if s.At("{") && s.token.start == s.previous && !s.atRegion() {
		s.Bracketed()
	}
}

// conversion reads an arrow that is spelt as a word, at the end of `: a to b`.
func (s *skimmer) conversion() bool {
	s.next()
	if t := s.Type(); s.atBoundary() {
		s.arrows = append(s.arrows, []outcome{{typ: t}})
	}
	return true
}

// settleTypes gives the draft the result types that are proven, and the claims on its operands.
func (s *skimmer) settleTypes() {
	d := s.draft
	d.Types, d.open = slices.Repeat(ir.Types(ir.Unknown), d.NamedResults), true
	for _, c := range append(s.claims, claim{d.Operands, s.signature}) {
		s.believe(c)
	}
	// A function type with more inputs than the op has operands is no signature of the op.
	isSignature := len(s.signature) <= len(d.Operands)
	hasArrow := d.NamedResults > 0 && len(s.arrows) == 1 && len(s.arrows[0]) == d.NamedResults
	if !isSignature || !hasArrow || s.leadsToOperand(s.arrows[0][0]) {
		return
	}
	for i, result := range s.arrows[0] {
		if result.typ != nil {
			d.Types[i] = result.typ
		} else if t := s.TypeOf(result.tied); t != nil {
			d.Types[i] = t
		}
	}
}

// leadsToOperand reports whether an arrow may go from one operand to another, as in `%token = copy %a, %b : a -> b`.
func (s *skimmer) leadsToOperand(to outcome) bool {
	if s.from == nil || s.from == to.typ || to.tied.name != "" || len(s.draft.Operands) < 2 {
		return false
	}
	return slices.ContainsFunc(s.draft.Operands[1:], func(ref Ref) bool { return s.TypeOf(ref) == to.typ })
}

// believe gives types to the values that lack one, if the claim agrees with all that is known.
func (p *Parser) believe(c claim) {
	if len(c.values) != len(c.types) {
		return
	}
	for i, ref := range c.values {
		if known := p.TypeOf(ref); known != nil && ir.TypesDiffer(known, c.types[i]) {
			return
		}
	}
	for i, ref := range c.values {
		if p.TypeOf(ref) == ir.Unknown {
			p.names.defined.find(ref.name)[ref.index].SetType(c.types[i])
		}
	}
}
