package syntax

import (
	"regexp"
	"slices"

	"github.com/passlens/passlens/core/ir"
)

var separator = regexp.MustCompile(`(?m)^// -----\r?$`)

// split follows the parts of a file between `// -----` lines. Each has its own aliases, values and symbols.
type split struct {
	partStart int
	// firstOps holds, for each part after the first, how many ops stand before it.
	firstOps []int
}

// watchSeparator starts a new part if a separator lies before the next token.
func (p *Parser) watchSeparator(body *ir.Block) {
	if !separator.MatchString(p.source[p.previous:p.token.start]) {
		return
	}
	p.checkNames()
	p.names = newNameScope()
	p.partStart = p.token.start
	p.firstOps = append(p.firstOps, body.Len())
}

// settleEarlierParts reads the locations of the parts before this one, while their aliases still stand.
func (p *Parser) settleEarlierParts() {
	count := 0
	for count < len(p.locations) && p.locations[count].start < p.partStart {
		count++
	}
	saved := p.lexer
	p.resolveLocations(p.locations[:count])
	p.lexer, p.locations = saved, p.locations[count:]
}

// separateParts puts each part into a module of its own if two of them define one symbol.
func (p *Parser) separateParts(body *ir.Block) {
	if len(p.firstOps) == 0 {
		return
	}
	ops := slices.Collect(body.Ops())
	var parts [][]*ir.Op
	start := 0
	for _, end := range append(p.firstOps, len(ops)) {
		parts, start = append(parts, ops[start:end]), end
	}
	if !shareSymbols(parts) {
		return
	}
	for _, part := range parts {
		if len(part) == 0 {
			continue
		}
		if len(part) == 1 && part[0].Is(ir.ModuleName) && !part[0].HasAttr("sym_name") {
			body.Append(part[0].Detach())
			continue
		}
		module := newModule(part[0].Loc().Pos)
		for _, op := range part {
			module.Body().Append(op.Detach())
		}
		body.Append(module)
	}
}

func shareSymbols(parts [][]*ir.Op) bool {
	definedIn := map[*ir.Attr]int{}
	for i, part := range parts {
		for _, op := range part {
			name := op.Attr("sym_name")
			if earlier, defined := definedIn[name]; defined && name != nil && earlier != i {
				return true
			}
			definedIn[name] = i
		}
	}
	return false
}

func newModule(pos ir.Pos) *ir.Op {
	module := ir.NewOp(ir.State{Def: ir.Lookup(ir.ModuleName), Loc: ir.Loc{Pos: pos}})
	module.AddRegion().AddBlock()
	return module
}
