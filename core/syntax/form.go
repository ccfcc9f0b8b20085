package syntax

import (
	"fmt"
	"slices"
	"sync"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

// Part is a piece of a custom form that knows how to read and to print itself. A format names one as custom<Name>,
// and it prints its own spaces.
type Part struct {
	Parse func(*Parser, *Draft)
	Print func(*Printer, *ir.Op)
	// Shows lists the attributes that the part stands for, which the dictionary then leaves out.
	Shows []string
	// Fits reports whether this op can be printed so; one that cannot gets the generic form. Nil means always.
	Fits func(*ir.Op) bool
	// Starts reports whether the part comes next in the text. It is needed at the start of an optional group.
	Starts func(*Parser) bool
}

// IsDirective marks a Part for use in a spec.
func (Part) IsDirective() {}

// Implied is a part without text, which fills in what follows from the rest.
func Implied(fill func(*Parser, *Draft)) Part {
	return Part{Parse: fill, Print: func(*Printer, *ir.Op) {}}
}

// PartOf makes a part for the operands, results or attributes of some names. A format names it as
// custom<Name>($a, type($b)), and puts the usual space before it.
type PartOf func(names ...string) Part

// IsDirective marks a PartOf for use in a spec.
func (PartOf) IsDirective() {}

// Sequence returns the part that consists of these.
func Sequence(parts ...Part) Part {
	whole := Part{
		Parse: func(p *Parser, d *Draft) {
			for i := range parts {
				parts[i].Parse(p, d)
			}
		},
		Print: func(p *Printer, op *ir.Op) {
			for i := range parts {
				parts[i].Print(p, op)
			}
		},
		Fits: func(op *ir.Op) bool {
			for i := range parts {
				if fits := parts[i].Fits; fits != nil && !fits(op) {
					return false
				}
			}
			return true
		},
	}
	for _, part := range parts {
		whole.Shows = append(whole.Shows, part.Shows...)
	}
	return whole
}

// form is the compiled format of one op.
type form struct {
	Part
	spec *opspec.Op
	// fixedTypes has the types of the operands and results that can have only one, by name.
	fixedTypes map[string]*ir.Type
}

// forms has a *form for each *opspec.Op whose format has been needed.
var forms sync.Map

// formOf returns the custom form of the ops of a definition, or nil.
func formOf(def *ir.OpDef) *form {
	spec := opspec.OfDef(def)
	if spec.Format == "" {
		return nil
	}
	if known, has := forms.Load(spec); has {
		return known.(*form)
	}
	f, err := compile(spec)
	if err != nil {
		panic(err)
	}
	forms.Store(spec, f)
	return f
}

// CheckFormat returns the first mistake in a spec's format, with its place, or nil.
func CheckFormat(spec *opspec.Op) error {
	_, err := compile(spec)
	return err
}

func compile(spec *opspec.Op) (*form, error) {
	f := &form{spec: spec, fixedTypes: map[string]*ir.Type{}}
	for _, slot := range slices.Concat(spec.Operands, spec.Results) {
		if text := slot.Types.Only(); text != "" {
			t, err := ParseType(text)
			if err != nil {
				return nil, fmt.Errorf("the type of %s in %s: %w", slot.Name, spec.Name, err)
			}
			f.fixedTypes[slot.Name] = t
		}
	}
	var err error
	f.Part, err = compileFormat(f)
	return f, err
}

func (f *form) fits(op *ir.Op) bool { return f.spec.CheckCounts(op) == nil && f.Fits(op) }

func (f *form) read(p *Parser, d *Draft) {
	d.form = f
	f.Parse(p, d)
	f.settle(p, d)
}

// hides reports whether a form's dictionary leaves an attribute out: some part shows it, or it has its default.
func (f *form) hides(entry ir.NamedAttr) bool {
	if slices.Contains(f.Shows, entry.Name) {
		return true
	}
	attr := f.spec.Attr(entry.Name)
	return attr != nil && attr.Default != "" && attr.Default == entry.Value.String()
}
