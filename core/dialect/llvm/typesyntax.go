package llvm

import (
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/syntax"
)

// innerNames are those that may stand without the prefix inside another of the dialect's types.
var innerNames = []string{
	"ptr", "struct", "array", "func", "void", "token", "label", "metadata", "target", "ppc_fp128", "x86_amx", "x86_mmx",
	"vec",
}

// typeParser reads the dialect's types. Those that it does not know, such as the typed pointers of older MLIR, keep
// their text.
type typeParser struct {
	*syntax.Parser
	depth int
}

func parseType(p *syntax.Parser, name string) *ir.Type { return typeParser{Parser: p}.named(name) }

func (p typeParser) named(name string) *ir.Type {
	switch {
	case !p.At("<"):
		return ir.DialectType("llvm." + name)
	case name == "array":
		return p.array()
	case name == "func":
		return p.function()
	case name == "struct" && p.Foresees(p.atStructBody):
		return p.structure()
	case name == "ptr" && p.Foresees(p.atAddressSpace):
		p.Expect("<")
		space := p.Int()
		p.Expect(">")
		return pointerIn(space)
	}
	return ir.OpaqueType(typePrefix + name + p.Bracketed())
}

func (p typeParser) inner() *ir.Type {
	p.depth++
	if p.depth > syntax.MaxNesting {
		p.Failf("this type is nested more than %d levels deep, which is the limit", syntax.MaxNesting)
	}
	for _, name := range innerNames {
		if p.Accept(name) {
			return p.named(name)
		}
	}
	return p.Type()
}

func (p typeParser) atAddressSpace() bool { return p.Accept("<") && p.Int() >= 0 }

func (p typeParser) atStructBody() bool {
	p.Expect("<")
	p.label()
	return p.At("(") || p.At("packed")
}

// label reads the name of a struct, if it has one.
func (p typeParser) label() string {
	if p.At("(") || p.At("packed") {
		return ""
	}
	name := p.Quoted()
	p.Expect(",")
	return string(ir.AppendQuoted(nil, name)) + ", "
}

func (p typeParser) structure() *ir.Type {
	p.Expect("<")
	label := p.label()
	packed := p.Accept("packed")
	var members []*ir.Type
	p.List("(", ")", func() { members = append(members, p.inner()) })
	p.Expect(">")
	return structOf(label, packed, members...)
}

func (p typeParser) array() *ir.Type {
	p.Expect("<")
	length := p.Length()
	elem := p.inner()
	p.Expect(">")
	return arrayOf(length, elem)
}

func (p typeParser) function() *ir.Type {
	p.Expect("<")
	result := p.inner()
	var inputs []*ir.Type
	variadic := false
	p.List("(", ")", func() {
		if variadic {
			p.Failf("nothing may follow '...'")
		}
		variadic = p.AcceptEllipsis()
		if !variadic {
			inputs = append(inputs, p.inner())
		}
	})
	p.Expect(">")
	return functionOf(inputs, ir.Types(result), variadic)
}
