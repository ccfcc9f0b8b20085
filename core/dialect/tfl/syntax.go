// Package tfl is TensorFlow Lite's dialect.
package tfl

import (
	"fmt"
	"strings"

	"github.com/passlens/passlens/core/dialect"
	"github.com/passlens/passlens/core/dialect/executor"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/syntax"
)

func init() {
	const binary = "add sub mul div pow floor_div squared_difference logical_and logical_or greater greater_equal less less_equal not_equal"
	for name := range strings.FieldsSeq(binary) {
		syntax.Register(syntax.Format{Parse: parseBinary, Print: printBinary}, "tfl."+name)
	}
	syntax.Register(executor.IslandFormat("controls", "tfl.yield", ir.DialectType("tfl.control")), "tfl.control_node")
	syntax.NameResults(executor.OutputsAndControl, "tfl.control_node")
	dialect.RegisterChecks("tfl.control_node", dialect.Bodies(dialect.Exactly(1), "tfl.yield"))
	dialect.KeepConstantsIn("tfl.while")
	syntax.RespellAttrs("tfl", respell)
}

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

var sameTypeBinary = syntax.Declare(syntax.OperandList, syntax.Attributes, syntax.OneType(1))

func parseBinary(p *syntax.Parser, d *syntax.Draft) {
	if !p.At("(") {
		sameTypeBinary.Parse(p, d)
		return
	}
	syntax.CallOperands.Parse(p, d)
	p.GenericTail(d)
}

func printBinary(p *syntax.Printer, op *ir.Op) {
	if sameTypeBinary.Fits(op) {
		sameTypeBinary.Print(p, op)
	} else {
		p.GenericTail(op)
	}
}
