package graphdef

import (
	_ "embed"
	"strings"
	"sync"

	"github.com/passlens/passlens/core/read/graphdef/proto"
)

// opTable has a row for each op of TensorFlow: its name, inputs and outputs, and a cell for each default.
//
//go:embed opdefs.tsv
var opTable string

// opDef is the signature of an op or a function.
type opDef struct {
	inputs, outputs []argDef
	defaults        attrs
}

// argDef is an input or an output, which may be several tensors.
type argDef struct {
	name string
	// dataType is 0 if an attribute gives it. With isList, that lists the types of several tensors.
	dataType int64
	typeAttr string
	// countAttr gives the number of tensors of one type.
	countAttr     string
	isRef, isList bool
}

// isRun reports whether it may be any number of tensors.
func (arg argDef) isRun() bool { return arg.isList || arg.countAttr != "" }

// attrs has AttrValues by their names.
type attrs map[string]*proto.Message

func attrsOf(m *proto.Message) attrs {
	all := attrs{}
	for _, entry := range m.Messages("attr") {
		all[entry.Text("key")] = entry.Inner("value")
	}
	return all
}

var builtIn = sync.OnceValue(func() map[string]func() *opDef {
	defs := map[string]func() *opDef{}
	for row := range strings.Lines(opTable) {
		name, rest, _ := strings.Cut(strings.TrimRight(row, "\r\n"), "\t")
		defs[name] = sync.OnceValue(func() *opDef { return defOfRow(strings.Split(rest, "\t")) })
	}
	return defs
})

// builtInDef returns the signature of one of TensorFlow's ops, or nil.
func builtInDef(name string) *opDef {
	if def := builtIn()[name]; def != nil {
		return def()
	}
	return nil
}

func defOfRow(cells []string) *opDef {
	def := &opDef{inputs: argsOfCell(cells[0]), outputs: argsOfCell(cells[1]), defaults: attrs{}}
	for _, cell := range cells[2:] {
		name, value, _ := strings.Cut(cell, " ")
		def.defaults[name] = proto.Parse("AttrValue", value)
	}
	return def
}

// argsOfCell reads entries like "T", "Tin..." or "output: Ref(N * DT_FLOAT)".
func argsOfCell(cell string) (args []argDef) {
	for entry := range strings.SplitSeq(cell, "; ") {
		if entry == "" {
			continue
		}
		var arg argDef
		if at := strings.LastIndex(entry, ": "); at >= 0 {
			arg.name, entry = entry[:at], entry[at+2:]
		}
		entry, arg.isRef = strings.CutPrefix(strings.TrimSuffix(entry, ")"), "Ref(")
		if count, each, isRun := strings.Cut(entry, " * "); isRun {
			arg.countAttr, entry = count, each
		}
		if number, isFixed := proto.Case("DataType", entry); isFixed {
			arg.dataType = number
		} else {
			arg.typeAttr, arg.isList = strings.CutSuffix(entry, "...")
		}
		args = append(args, arg)
	}
	return args
}

// defOfMessage converts an OpDef.
func defOfMessage(m *proto.Message) *opDef {
	def := &opDef{inputs: argsOfField(m, "input_arg"), outputs: argsOfField(m, "output_arg"), defaults: attrs{}}
	for _, attr := range m.Messages("attr") {
		if value := attr.Message("default_value"); value != nil {
			def.defaults[attr.Text("name")] = value
		}
	}
	return def
}

func argsOfField(m *proto.Message, field string) (args []argDef) {
	for _, arg := range m.Messages(field) {
		args = append(args, argDef{
			name:      arg.Text("name"),
			dataType:  arg.Int("type"),
			typeAttr:  arg.Text("type_attr") + arg.Text("type_list_attr"),
			countAttr: arg.Text("number_attr"),
			isList:    arg.Text("type_list_attr") != "",
			isRef:     arg.Bool("is_ref"),
		})
	}
	return args
}
