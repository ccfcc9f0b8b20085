package syntax

import (
	"slices"

	"github.com/passlens/passlens/core/ir"
)

// Format is the custom form of an op. Parse and Print handle what follows the op's name.
type Format struct {
	Parse func(*Parser, *Draft)
	Print func(*Printer, *ir.Op)
	// Fits reports whether this op can be printed so; one that cannot gets the generic form. Nil means always.
	Fits func(*ir.Op) bool
	// DefaultDialect may be left out of the names of the ops inside this one.
	DefaultDialect string
}

// ResultNamer suggests a name for result i, or "" to group it with the result before.
type ResultNamer func(op *ir.Op, i int) string

var (
	formats      = map[string]*Format{}
	resultNamers = map[string]ResultNamer{}
	argNamers    = map[string]func(*ir.Value) string{}
	typeParsers  = map[string]func(*Parser, string) *ir.Type{}
	respellers   = map[string]func(string) string{}
	attrParsers  = map[string]func(*Parser) *ir.Attr{}
)

// Register gives ops a custom form. Like the other registrations, it is for a dialect's initialization.
func Register(format Format, names ...string) {
	for _, name := range names {
		formats[name] = &format
	}
}

// NameResults says how the results of some ops are named when custom forms are printed.
func NameResults(namer ResultNamer, names ...string) {
	for _, name := range names {
		resultNamers[name] = namer
	}
}

// NameArgs says how the block arguments inside an op are named when custom forms are printed.
func NameArgs(namer func(*ir.Value) string, name string) { argNamers[name] = namer }

// Named returns a namer that gives the results these names in order.
func Named(names ...string) ResultNamer {
	return func(_ *ir.Op, i int) string {
		if i < len(names) {
			return names[i]
		}
		return ""
	}
}

// RegisterTypes makes parse read what follows `!dialect.name`. It returns nil for a name that it does not know.
func RegisterTypes(dialect string, parse func(p *Parser, name string) *ir.Type) {
	typeParsers[dialect] = parse
}

// RegisterAttr makes parse read what follows `#name`.
func RegisterAttr(name string, parse func(*Parser) *ir.Attr) { attrParsers[name] = parse }

// RespellAttrs makes respell turn the text of a dialect's other attributes into the spelling that the dialect prints.
func RespellAttrs(dialect string, respell func(text string) string) { respellers[dialect] = respell }

// Part is a piece of a custom form that knows how to read and to print itself, so that a form is declared once.
type Part struct {
	Parse func(*Parser, *Draft)
	Print func(*Printer, *ir.Op)
	// Shows lists the attributes that the part stands for, which the dictionary then leaves out.
	Shows []string
	// Fits is as in Format.
	Fits func(*ir.Op) bool
}

// Declare returns the form that consists of these parts.
func Declare(parts ...Part) Format {
	var shown []string
	for _, part := range parts {
		shown = append(shown, part.Shows...)
	}
	return Format{
		Parse: func(p *Parser, d *Draft) {
			for _, part := range parts {
				part.Parse(p, d)
			}
		},
		Print: func(p *Printer, op *ir.Op) {
			for _, part := range parts {
				p.shown = shown
				part.Print(p, op)
			}
		},
		Fits: func(op *ir.Op) bool {
			return !slices.ContainsFunc(parts, func(part Part) bool { return part.Fits != nil && !part.Fits(op) })
		},
	}
}
