package tfl

import (
	"fmt"
	"strings"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/syntax"
)

func respell(text string) string {
	const bytesPrefix = `#tfl<const_bytes : "`
	if quoted, isBytes := strings.CutPrefix(text, bytesPrefix[:len(bytesPrefix)-1]); isBytes {
		bytes, err := syntax.ParseAttr(strings.TrimSuffix(quoted, ">"))
		if err == nil && !strings.HasPrefix(bytes.Str(), "0x") {
			return fmt.Sprintf(`%s0x%X">`, bytesPrefix, bytes.Str())
		}
	}
	if strings.HasPrefix(text, "#tfl.sparsity_parameter") {
		return strings.ReplaceAll(text, "#tfl.dimension_metadata<format = ", "<format =  ")
	}
	return text
}

// binarySyntax is ` %a, %b : type` where that says all, and otherwise the generic form without quotes.
var binarySyntax = syntax.Part{Parse: parseBinary, Print: printBinary}

func parseBinary(p *syntax.Parser, d *syntax.Draft) {
	if p.Accept("(") {
		d.Operands = p.Operands()
		p.Expect(")")
		p.GenericTail(d)
		return
	}
	d.Operands = p.Operands()
	p.AttrDict(d)
	p.Expect(":")
	d.SetOneType(p.Type(), 1)
}

func printBinary(p *syntax.Printer, op *ir.Op) {
	if t := syntax.OnlyType(op); t != nil {
		p.Text(" ").Values(op.Operands()).AttrDict(op.Attrs()).Text(" : ").Type(t)
	} else {
		p.GenericTail(op)
	}
}
