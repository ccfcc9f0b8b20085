package sdy

import (
	"slices"
	"strings"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/syntax"
)

var directives = opspec.Directives{
	"Shardings": syntax.PartOf(stripped),
	"Axes":      syntax.PartOf(stripped),
	"Body":      syntax.Part{Parse: parseBody, Print: printBody, Fits: hasBody},
}

// stripped is what an attribute has in square brackets or braces, without its name.
func stripped(names ...string) syntax.Part {
	name := names[0]
	opening := func(def *ir.OpDef) string {
		kind := opspec.OfDef(def).Attr(name).Kind
		if start, isInside := strings.CutSuffix(kind, ">"); isInside {
			return start
		}
		return kind + "<"
	}
	return syntax.Part{
		Parse: func(p *syntax.Parser, d *syntax.Draft) {
			if !p.At("[") && !p.At("{") {
				p.Failf("expected the %s in brackets", name)
			}
			d.Set(name, ir.Opaque(respell(opening(d.Def)+p.Bracketed()+">"), nil))
		},
		Print: func(p *syntax.Printer, op *ir.Op) {
			p.Text(strings.TrimSuffix(op.Attr(name).Str()[len(opening(op.Def())):], ">"))
		},
		Fits: func(op *ir.Op) bool {
			return !op.HasAttr(name) || strings.HasPrefix(op.Attr(name).Str(), opening(op.Def()))
		},
	}
}

// parseBody reads `(%a: type, ...) {...}`.
func parseBody(p *syntax.Parser, d *syntax.Draft) {
	var arguments []syntax.Arg
	p.List("(", ")", func() { arguments = append(arguments, p.Arg()) })
	p.Region(d, arguments...)
}

func hasBody(op *ir.Op) bool { return len(op.Regions()) == 1 && len(op.Region(0).Blocks()) == 1 }

func printBody(p *syntax.Printer, op *ir.Op) {
	p.Text(" (")
	for i, argument := range op.Body().Args() {
		p.Comma(i).Arg(argument, nil)
	}
	p.Text(") ").Region(op.Region(0), syntax.HideArgs)
}

// evenlySpaced are the starts of the attributes that have a space only after a comma, and after the colon of `{}: 0->1`.
var evenlySpaced = []string{
	oneSharding, "#sdy.mesh", "#sdy<manual_axes", "#sdy<axis_ref_list", "#sdy<list_of_axis", "#sdy<all_to_all",
}

// respell gives an attribute the spaces that Shardy prints, so that equal attributes are the same.
func respell(text string) string {
	if !slices.ContainsFunc(evenlySpaced, func(start string) bool { return strings.HasPrefix(text, start) }) {
		return text
	}
	spelt := make([]byte, 0, len(text))
	isQuoted := false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case isQuoted && c == '\\' && i+1 < len(text):
			spelt = append(spelt, c, text[i+1])
			i++
		case isQuoted || c == '"':
			spelt = append(spelt, c)
			isQuoted = isQuoted != (c == '"')
		case c == ',' || c == ':' && spelt[len(spelt)-1] == '}':
			spelt = append(spelt, c, ' ')
		case c > ' ':
			spelt = append(spelt, c)
		}
	}
	return string(spelt)
}
