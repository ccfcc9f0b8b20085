package syntax

import (
	"hash/maphash"
	"strings"

	"github.com/passlens/passlens/core/ir"
)

// tail is what follows the operands of a generic op, up to its location or the end of its line. Models repeat their
// layers, so most tails have been read before.
type tail struct {
	name, spelling      string
	def                 *ir.OpDef
	attrs               ir.Attrs
	operandTypes, types []*ir.Type
}

const (
	// longestTail also keeps the search for its end short in a text that is all on one line.
	longestTail = 512
	mostTails   = 2048
)

var tailSeed = maphash.MakeSeed()

// tailAhead returns the text of the tail that comes next, and the one place where the parser may remember it. The
// place is nil if the tail is not worth that, or may go on in the next line.
func (p *Parser) tailAhead(name string) (place *tail, spelling string) {
	start := p.token.start
	line, _, ends := strings.Cut(p.source[start:min(len(p.source), start+longestTail)], "\n")
	spelling, isLocated := strings.TrimSuffix(line, "\r"), false
	if !ends || strings.HasSuffix(spelling, ")") {
		spelling, _, isLocated = strings.Cut(spelling, " loc(")
	}
	if !ends && !isLocated || spelling == "" || p.byteAt(p.skipSpace(start+len(spelling))) == '<' {
		return nil, ""
	}
	if p.tails == nil {
		p.tails = make([]tail, min(mostTails, 1+len(p.source)/longestTail))
	}
	hash := maphash.String(tailSeed, spelling) + maphash.String(tailSeed, name)
	return &p.tails[hash%uint64(len(p.tails))], spelling
}

// apply reads the tail once more.
func (t *tail) apply(p *Parser, d *Draft) {
	d.Def, d.Attrs, d.OperandTypes, d.Types = t.def, t.attrs, t.operandTypes, t.types
	p.seek(p.token.start + len(t.spelling))
}
