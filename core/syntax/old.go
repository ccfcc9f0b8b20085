package syntax

import (
	"slices"
	"strings"
)

// oldNames gives today's names for the ops that were builtin or in the standard dialect until 2022.
var oldNames = func() map[string]string {
	names := map[string]string{"module": "builtin.module", "func": "func.func"}
	for dialect, ops := range map[string]string{
		"func":   "return call call_indirect",
		"cf":     "br cond_br assert",
		"math":   "absf ceil floor exp log sqrt rsqrt tanh",
		"memref": "alloc alloca dealloc load store dim view subview",
		"arith": "constant addf addi subf subi mulf muli divf negf remf cmpf cmpi select index_cast sitofp fptosi " +
			"maxf minf trunci bitcast",
	} {
		for op := range strings.FieldsSeq(ops) {
			names[op] = dialect + "." + op
		}
	}
	return names
}()

// modernName returns the full name of an op as a custom form, or an old generic form, spells it.
func (p *Parser) modernName(name string) string {
	dialect, short, hasDialect := strings.Cut(name, ".")
	if !hasDialect {
		dialect, short = p.dialect, name
		name = dialect + "." + short
	}
	// func.constant names a function, where the old constant was any.
	if modern := oldNames[short]; modern != "" && (dialect == "std" || slices.Contains(closedDialects, dialect) && (!hasDialect || dialect == "builtin") &&
		(formats[name] == nil || short == "constant" && !p.AtSymbol())) {
		return modern
	}
	return name
}

// modernType respells the types that moved from tf to tf_type, such as !tf.resource, and attributes such as #tf.shape.
func modernType(word string) string {
	if rest, old := strings.CutPrefix(word[1:], "tf."); old && (word[0] == '!' || rest == "shape" || rest == "func" || rest == "placeholder") {
		return word[:1] + "tf_type." + rest
	}
	return word
}
