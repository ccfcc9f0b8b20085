package syntax

import (
	"strings"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
)

// Dialect is what the text of a dialect needs besides the formats of its ops.
type Dialect struct {
	// Name is what its types and attributes start with.
	Name string
	// Closed says that its ops have no custom forms but those of their specs, so that any other is a mistake.
	Closed bool
	// SelfNaming says that the ops inside its own leave its name off.
	SelfNaming bool
	// ParseType reads what follows `!dialect.name`. It returns nil for a name that it does not know.
	ParseType func(p *Parser, name string) *ir.Type
	// ParseAttrs read what follows `#dialect.name`, by that name.
	ParseAttrs map[string]func(*Parser) *ir.Attr
	// Aliased lists its attributes that are printed as aliases of their own names.
	Aliased string
	// Respell turns the text of its other attributes into the spelling that the dialect prints.
	Respell func(text string) string
	// Renamed gives today's spelling for the starts of old types and attributes, as "!new." for "!old.".
	Renamed map[string]string
	// OnceStandard lists its ops that had no dialect, or were in the standard one, until 2022.
	OnceStandard string
	// Notation is its own text for whole programs, or nil.
	Notation *Notation
}

var (
	dialects = map[string]*Dialect{}
	renamed  = map[string]string{}
	oldNames = map[string]string{}
	// noDialect stands for those that are not defined.
	noDialect = &Dialect{}
)

// Define makes the parser read a dialect. It is for start-up.
func Define(d *Dialect) {
	dialects[d.Name] = d
	for old, modern := range d.Renamed {
		renamed[old] = modern
	}
	for name := range strings.FieldsSeq(d.Aliased) {
		aliasStems["#"+d.Name+"."+name] = "#" + name
	}
	if d.Aliased != "" {
		aliasMarks = append(aliasMarks, "#"+d.Name+".")
	}
	for op := range strings.FieldsSeq(d.OnceStandard) {
		oldNames[op] = d.Name + "." + op
	}
}

func dialectNamed(name string) *Dialect {
	if d := dialects[name]; d != nil {
		return d
	}
	return noDialect
}

// modernName returns the full name of an op as a custom form, or an old generic form, spells it.
func (p *Parser) modernName(name string) string {
	dialect, short, hasDialect := strings.Cut(name, ".")
	if !hasDialect {
		dialect, short = p.dialect, name
		name = dialect + "." + short
	}
	modern := oldNames[short]
	switch {
	case modern == "":
		return name
	case dialect == "std":
		return modern
	case !dialectNamed(dialect).Closed || hasDialect && dialect != builtin:
		return name
	case p.startsForm(name):
		return name
	}
	return modern
}

// startsForm reports whether what comes next may be the custom form of an op. One that takes a symbol as its value
// is not the old constant, which took any.
func (p *Parser) startsForm(name string) bool {
	spec := opspec.Find(name)
	if spec == nil || spec.Format == "" {
		return false
	}
	takesSymbol := spec.Traits&ir.ConstantLike != 0 && spec.Attr("value").Kind == "symbol"
	return !takesSymbol || p.AtSymbol()
}

// modernWord respells the name of a type or an attribute that has moved to another dialect.
func modernWord(word string) string {
	if modern := renamed[word]; modern != "" {
		return modern
	}
	dot := strings.IndexByte(word, '.') + 1
	if modern := renamed[word[:dot]]; modern != "" {
		return modern + word[dot:]
	}
	return word
}
