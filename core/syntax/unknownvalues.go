package syntax

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"

	"github.com/passlens/passlens/core/ir"
)

// mention is a value that an unknown form names.
type mention struct {
	Ref
	gap int // in the form
	// bound says that the text introduces the name here, as in `%name = ...` or `%name: type`.
	bound bool
	typ   *ir.Type // of an argument, if the text proves it
	// location is where the loc(...) behind it starts in the source, or 0, and locationGap its place in the form.
	location, locationGap int
}

func (s *skimmer) mention() {
	value := mention{Ref: s.Operand(), gap: s.form.Len()}
	declared := s.At(":") && s.token.start == s.previous
	value.bound = declared || s.At("=") || s.last == "as" || s.last == "(" && s.Foresees(s.atBoundList)
	if count := len(s.values); s.last == "," && count > 0 && s.values[count-1].bound && s.values[count-1].typ == nil {
		value.bound = value.bound || s.values[count-1].gap+len(", ") == value.gap
	}
	s.Foresees(func() bool {
		// What follows `%outer as %inner:` may be the type of either.
		if s.Accept("=") && s.AtOperand() {
			value.typ = s.TypeOf(s.Operand())
		} else if s.depth > 0 && s.last != "as" && s.last != "->" && s.Accept(":") {
			value.typ = s.Type()
		}
		return true
	})
	s.values = append(s.values, value)
}

// atBoundList reports whether the rest of `(%i, %j) =` or `(%i, %j) in` comes next. It moves on.
func (p *Parser) atBoundList() bool {
	for p.Accept(",") {
		p.Operand()
	}
	return p.Accept(")") && (p.At("=") || p.At("in"))
}

// argumentLocation takes a loc(...) out of the form, since its aliases may be defined later and are numbered anew.
func (s *skimmer) argumentLocation() {
	value := &s.values[len(s.values)-1]
	value.location, value.locationGap = s.skipLocation(), s.form.Len()
}

var numberedName = regexp.MustCompile(`^%(arg)?\d+$`)

// settleValues fills the gaps of the values named so far, and returns the arguments of a region that follows.
func (s *skimmer) settleValues(beforeRegion bool) (arguments []Arg) {
	if len(s.values) == 0 {
		return nil
	}
	form, done := s.form.String(), 0
	s.form.Reset()
	copyUpTo := func(gap int) {
		s.form.WriteString(form[done:gap])
		done = gap
	}
	indices := map[string]int{}
	for _, value := range s.values {
		copyUpTo(value.gap)
		_, declared := indices[value.name]
		switch {
		case beforeRegion && (s.isolated || declared || s.isArgument(value)):
			if !declared {
				indices[value.name] = len(arguments)
				t := cmp.Or(value.typ, ir.Unknown)
				arguments = append(arguments, Arg{name: value.Ref, Type: t, location: value.location, open: true})
			}
			index := strconv.Itoa(indices[value.name])
			s.form.WriteString("%arg" + index)
			if s.isolated && !numberedName.MatchString(value.name) {
				s.form.WriteString("`" + value.name[1:] + "`")
			}
			if value.location > 0 {
				copyUpTo(value.locationGap)
				s.form.WriteString("{loc" + index + "}")
			}
		case s.isolated:
			s.form.WriteString("%`" + value.name[1:] + "`") // a declaration names its arguments
		default:
			s.form.WriteString("%" + strconv.Itoa(s.operandIndex(value.Ref)))
		}
	}
	copyUpTo(len(form))
	s.values = s.values[:0]
	return arguments
}

// operandIndex adds an operand, unless the value only ties a result to one that the op has.
func (s *skimmer) operandIndex(value Ref) int {
	if s.ties[value.start] {
		if index := slices.IndexFunc(s.draft.Operands, value.Same); index >= 0 {
			return index
		}
	}
	s.draft.AddOperands(nil, value)
	return len(s.draft.Operands) - 1
}

// isArgument decides on a value that stands before a region. One that is not defined yet counts as an argument, until
// a definition around the op shows it to be an operand; then the text is read again.
func (s *skimmer) isArgument(value mention) bool {
	switch {
	case s.names.defined.find(value.name) != nil:
		return false
	case value.bound:
		return true
	case s.earlyUses[value.start] || len(s.names.forward[value.name]) > 0:
		return false
	}
	s.names.assumed[value.name] = append(s.names.assumed[value.name], value.start)
	return true
}

// noteEarlyUses finds the mentions of a new name inside the present region that were taken for arguments.
func (p *Parser) noteEarlyUses(name string) {
	starts := p.names.assumed[name]
	for len(starts) > 0 && starts[len(starts)-1] > p.regionStart {
		p.earlyUses[starts[len(starts)-1]] = true
		starts = starts[:len(starts)-1]
		p.names.assumed[name] = starts
	}
}
