package compare

import (
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/syntax"
)

// fingerprint stands for the IR of one moment.
type fingerprint struct {
	// whole is the same for two programs that differ only in names and locations.
	whole hash
	// parts is that of the outermost ops in any order, and symbols that of their names alone.
	parts, symbols hash
	// opNames is that of the names of all ops.
	opNames hash
	// pieced says that a log printed the outermost ops one by one. Their order is chance, and some may be missing.
	pieced bool
	// hasCustom and hasGeneric say in which forms the ops of unknown dialects were printed.
	hasCustom, hasGeneric bool
}

func fingerprintOf(snapshot *ir.Snapshot) fingerprint {
	p := &printer{hasher: newHasher(snapshot), numbers: make([]hash, snapshot.MaxValueID()+1)}
	p.whole = p.content(snapshot.Root)
	var outermost []*ir.Node
	for node := range snapshot.Root.Children() {
		outermost = append(outermost, node)
	}
	// Values that the outermost ops share count apart, so that an op's hash does not depend on its place.
	p.next = 1 << 32
	p.define(snapshot.Root)
	for _, node := range outermost {
		p.next = 0
		for inner := range node.Walk() {
			p.define(inner)
		}
		sum := p.op(node)
		p.whole = p.whole.and(sum)
		p.parts += sum
		p.symbols += hashOf(node.Attrs.Get(ir.SymbolNameAttr).Str())
	}
	return p.fingerprint
}

type printer struct {
	*hasher
	fingerprint
	// numbers has, by ID, the place of each value and block in the order of the text.
	numbers []hash
	next    hash
}

// define numbers the blocks of an op, and the values that they define.
func (p *printer) define(node *ir.Node) {
	number := func(id ir.ID) {
		p.next++
		p.numbers[id] = p.next
	}
	for _, region := range node.Regions {
		for _, block := range region {
			number(block.ID)
			for _, argument := range block.Args {
				number(argument.ID)
			}
			for _, op := range block.Ops {
				for _, result := range op.Results {
					number(result.ID)
				}
			}
		}
	}
}

func (p *printer) op(node *ir.Node) hash {
	isCustom := node.Attrs.Get(syntax.FormAttr) != nil
	p.hasCustom = p.hasCustom || isCustom
	p.hasGeneric = p.hasGeneric || !isCustom && !node.Def.Known
	p.opNames += hashOf(node.Name())

	sum := p.content(node).and(hash(len(node.Operands)))
	for _, operand := range node.Operands {
		sum = sum.and(p.numbers[operand])
	}
	for _, successor := range node.Successors {
		sum = sum.and(p.numbers[successor])
	}
	for _, region := range node.Regions {
		sum = sum.and(hash(len(region)))
		for _, block := range region {
			sum = sum.and(p.block(block))
		}
	}
	return sum
}

func (p *printer) block(block *ir.BlockNode) hash {
	sum := hash(len(block.Args))
	for _, argument := range block.Args {
		sum = sum.and(p.ofType(argument.Type))
	}
	for _, op := range block.Ops {
		sum = sum.and(p.op(op))
	}
	return sum
}

// Why two programs that could be read cannot be compared.
const (
	doubtScope = "one log has only the functions that passes ran on, and the other the whole module"
	doubtForm  = "one run prints ops that Passlens does not know in generic form, and the other in custom form"
)

// against returns a doubt if the verdict is Unknown.
func (f fingerprint) against(other fingerprint) (verdict Verdict, doubt string) {
	isPieced := f.pieced || other.pieced
	switch {
	case f.whole == other.whole, isPieced && f.parts == other.parts:
		return Same, ""
	case f.pieced != other.pieced && f.symbols != other.symbols:
		return Unknown, doubtScope
	case f.hasCustom != other.hasCustom && f.hasGeneric != other.hasGeneric && f.opNames == other.opNames:
		return Unknown, doubtForm
	}
	return Different, ""
}
