// Package stablehlo has the specs of StableHLO, and of its relatives MHLO and CHLO.
package stablehlo

import (
	_ "embed"
	"slices"
	"strings"

	"github.com/passlens/passlens/core/dialect"
	"github.com/passlens/passlens/core/dialect/xla"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/syntax"
)

// flavor is the name of one of the three dialects. They share most forms, but not their attributes.
type flavor string

const (
	stablehlo flavor = "stablehlo"
	mhlo      flavor = "mhlo"
	chlo      flavor = "chlo"
)

var (
	//go:embed stablehlo.tsv
	stablehloTable string
	//go:embed mhlo.tsv
	mhloTable string
	//go:embed chlo.tsv
	chloTable string
)

// Dialect returns StableHLO.
func Dialect() dialect.Dialect {
	d := stablehlo.dialect(stablehloTable, stablehlo.sharedOps(), shapingOps(), numericOps())
	d.Specs.Complete = true
	d.Specs.Marks = stablehlo.marks()
	return d
}

// MHLO returns XLA's own variant. Like CHLO, it gains ops too often to be known in full.
func MHLO() dialect.Dialect {
	d := mhlo.dialect(mhloTable, mhlo.sharedOps(), mhloOps())
	d.Specs.Marks = mhlo.marks()
	return d
}

// CHLO returns the dialect of ops that are spelled out in StableHLO's.
func CHLO() dialect.Dialect { return chlo.dialect(chloTable, chloOps()) }

func (f flavor) dialect(table string, lists ...[]opspec.Op) dialect.Dialect {
	ops := append(slices.Concat(lists...), f.newerOps()...)
	var written ir.Set[string]
	for _, spec := range ops {
		written.Add(spec.Name)
	}
	for row := range strings.Lines(table) {
		name, _, _ := strings.Cut(row, "\t")
		if strings.HasPrefix(name, f.op("")) && !written.Has(name) {
			ops = append(ops, opspec.Op{Name: name})
		}
	}
	for i, spec := range ops {
		if spec.Custom == nil {
			spec.Custom = typeDirectives
		}
		ops[i] = xla.WithKernel(spec, strings.TrimPrefix(spec.Name, f.op("")))
	}
	return dialect.Dialect{
		Specs:  opspec.Dialect{Name: string(f), Table: table, Ops: ops},
		Syntax: syntax.Dialect{Respell: respell},
	}
}

func (f flavor) marks() map[ir.Trait][]string {
	const collectives = "all_gather all_reduce all_to_all collective_broadcast collective_permute reduce_scatter"
	return map[ir.Trait][]string{
		ir.Contraction: ir.Map(strings.Fields("convolution dot dot_general"), f.op),
		ir.Distributed: ir.Map(strings.Fields(collectives), f.op),
	}
}

func (f flavor) op(name string) string { return string(f) + "." + name }

func (f flavor) family(names string, shared opspec.Op) []opspec.Op {
	return opspec.Family(f.op(names), shared)
}
