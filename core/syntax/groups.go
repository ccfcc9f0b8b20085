package syntax

import (
	"slices"

	"github.com/passlens/passlens/core/ir"
)

// startOf returns a test for whether some elements come next in the text, or nil. It looks at all the fixed text that
// they start with, so that two groups may both start with a comma.
func startOf(elements []element) func(*Parser) bool {
	var tokens []string
	for _, e := range elements {
		if e.tokens == nil && len(tokens) == 0 && e.Starts != nil {
			return e.Starts
		}
		if e.tokens == nil && e.present != nil {
			break
		}
		tokens = append(tokens, e.tokens...)
	}
	switch len(tokens) {
	case 0:
		return nil
	case 1:
		return func(p *Parser) bool { return p.At(tokens[0]) }
	}
	return func(p *Parser) bool {
		return p.At(tokens[0]) && p.Foresees(func() bool { return p.AcceptAll(tokens...) })
	}
}

func optionalElement(elements []element, anchor element, starts func(*Parser) bool, otherwise Part) element {
	then := sequenceOf(elements)
	branch := func(op *ir.Op) *Part {
		if anchor.present(op) {
			return &then
		}
		return &otherwise
	}
	parse := func(p *Parser, d *Draft) {
		if !starts(p) {
			skipAll(elements, d)
			otherwise.Parse(p, d)
			return
		}
		then.Parse(p, d)
		if anchor.flag != "" {
			d.Set(anchor.flag, ir.Unit)
		}
	}
	return element{present: anchor.present, Part: Part{
		Parse:  parse,
		Print:  func(p *Printer, op *ir.Op) { branch(op).Print(p, op) },
		Fits:   func(op *ir.Op) bool { return branch(op).Fits(op) },
		Shows:  slices.Concat(then.Shows, otherwise.Shows),
		Starts: starts,
	}}
}

func skipAll(elements []element, d *Draft) {
	for _, e := range elements {
		if e.skip != nil {
			e.skip(d)
		}
	}
}

// clausesElement is optional groups that may come in any order. Each is there if any of its elements is.
func clausesElement(clauses [][]element) element {
	var groups []Part
	for _, clause := range clauses {
		present := func(op *ir.Op) bool {
			return slices.ContainsFunc(clause, func(e element) bool { return e.present != nil && e.present(op) })
		}
		anchor := element{present: present, flag: clause[len(clause)-1].flag}
		groups = append(groups, optionalElement(clause, anchor, startOf(clause[:1]), Sequence()).Part)
	}
	whole := Sequence(groups...)
	whole.Parse = func(p *Parser, d *Draft) {
		left := slices.Clone(groups)
		for {
			i := slices.IndexFunc(left, func(group Part) bool { return group.Starts(p) })
			if i < 0 {
				return
			}
			left[i].Parse(p, d)
			left = slices.Delete(left, i, i+1)
		}
	}
	return element{Part: whole}
}
