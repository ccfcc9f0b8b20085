package syntax

import (
	"slices"

	"github.com/passlens/passlens/core/ir"
)

// proofs is what an unknown form shows of types. A type behind a colon alone proves nothing of a result: it is that
// of the memref in `memref.load %m[%i] : memref<4xf32>`.
type proofs struct {
	// arrows holds the types after each arrow, with nil for one that cannot be told.
	arrows [][]*ir.Type
	// ties are the starts of the values that follow an arrow.
	ties map[int]bool
	// signature has the types that may be those of all operands.
	signature []*ir.Type
	// listed counts the values of the last plain list, `%a, %b`, which ends at listEnd.
	listed, listEnd int
	claims          []claim
	sawColon        bool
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
			s.lookAhead(s.valueList)
		}
	case s.depth > 0:
	case s.At(":") && !s.sawColon:
		s.sawColon = true
		s.lookAhead(s.operandTypes)
	case s.At("->"):
		s.lookAhead(s.arrow)
	case s.sawColon && (s.At("to") || s.At("into")):
		s.lookAhead(s.conversion)
	}
}

// valueList reads `%a, %b`, and in brackets the `: f32, i32` that goes with it.
func (s *skimmer) valueList() bool {
	values := s.Operands()
	s.listEnd = s.previous
	if s.depth == 0 {
		if s.At("{") && !s.atRegion() {
			s.Bracketed()
		}
		if s.At(":") && !s.sawColon {
			s.listed = len(values)
		}
	} else if (s.last == "(" || s.last == ",") && s.Accept(":") {
		if types := s.typeRun(); s.At(")") || s.At(",") {
			s.claims = append(s.claims, claim{values, types})
		}
	}
	return true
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
		if types := s.parenthesizedTypes(); s.At("->") {
			s.signature = types
		}
		return true
	}
	types := s.typeRun()
	leadsOn := s.At("->") || s.At("to") || s.At("into")
	if len(types) == s.listed && (leadsOn || s.draft.NamedResults == 0 && s.atBoundary()) {
		s.signature = types
	}
	return true
}

// arrow reads `-> a, b` or `-> (a, b)`.
func (s *skimmer) arrow() bool {
	s.next()
	var types []*ir.Type
	result := func() bool {
		types = append(types, s.resultType())
		return true
	}
	if s.At("(") {
		s.List("(", ")", func() { result() })
	} else {
		for more := result(); more && len(types) < s.draft.NamedResults; {
			more = s.Accept(",") && s.attempt(result)
		}
	}
	// A word may make something else of the type, as in `-> tensor<4xf32> in !stream.resource<*>`.
	if !s.AtWord() || s.At("attributes") || s.atBoundary() {
		s.arrows = append(s.arrows, types)
	}
	return true
}

// resultType reads a type, `%operand` or `%operand as type`, and the sizes in braces that may follow.
func (s *skimmer) resultType() (t *ir.Type) {
	if s.AtOperand() {
		tied := s.Operand()
		if s.At(":") {
			s.expected("a tied result")
		}
		if s.ties == nil {
			s.ties = map[int]bool{}
		}
		s.ties[tied.start] = true
		t = s.TypeOf(tied)
		if s.Accept("as") {
			t = s.Type()
		}
	} else {
		t = s.Type()
	}
	if s.At("{") && s.token.start == s.previous && !s.atRegion() {
		s.Bracketed()
	}
	return t
}

// conversion reads an arrow that is spelt as a word, at the end of `: a to b`.
func (s *skimmer) conversion() bool {
	s.next()
	if t := s.Type(); s.atBoundary() {
		s.arrows = append(s.arrows, ir.Types(t))
	}
	return true
}

// settleTypes gives the draft the result types that are proven, and the claims on its operands.
func (s *skimmer) settleTypes() {
	d := s.draft
	d.Types, d.open = slices.Repeat(ir.Types(ir.Unknown), d.NamedResults), true
	// A function type with more inputs than the op has operands is no signature of the op.
	if len(s.arrows) == 1 && len(s.arrows[0]) == d.NamedResults && len(s.signature) <= len(d.Operands) {
		for i, t := range s.arrows[0] {
			if t != nil {
				d.Types[i] = t
			}
		}
	}
	for _, c := range append(s.claims, claim{d.Operands, s.signature}) {
		s.believe(c)
	}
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
