package syntax

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/passlens/passlens/core/ir"
)

func (p *Printer) location(op *ir.Op) {
	if !p.options.Locations {
		return
	}
	loc := op.Loc()
	if loc.Attr == nil {
		text := "unknown"
		if loc.Line > 0 {
			text = fmt.Sprintf("%s:%d:%d", ir.AppendQuoted(nil, p.options.File), loc.Line, loc.Col)
		}
		loc.Attr = ir.Location(ir.PlainLocation, text)
	}
	if p.options.InlineLocations {
		p.Text(" loc(").Text(loc.Text()).Text(")")
		return
	}
	p.noteLocation(loc.Attr)
	p.text = append(p.appendAlias(append(p.text, " loc("...), loc.Attr), ')')
}

// noteLocation numbers the parts first, because an alias can only refer to earlier ones.
func (p *Printer) noteLocation(location *ir.Attr) {
	if !p.locations.Has(location) {
		for _, part := range location.Elems() {
			p.noteLocation(part)
		}
		p.locations.Add(location)
	}
}

func (p *Printer) appendAlias(text []byte, location *ir.Attr) []byte {
	text = append(text, "#loc"...)
	if index := p.locations.Index(location); index > 0 {
		text = strconv.AppendInt(text, int64(index), 10)
	}
	return text
}

func (p *Printer) locationAliases() {
	for _, location := range p.locations.Items() {
		p.text = append(p.appendAlias(p.text, location), " = loc("...)
		p.text = append(ir.AppendLocation(p.text, location, p.appendAlias), ")\n"...)
	}
}

func (p *Printer) noteResources(attr *ir.Attr) {
	switch attr.Kind() {
	case ir.OpaqueAttr:
		if key, found := strings.CutPrefix(attr.Str(), "dense_resource<"); found {
			p.resources.Add(strings.Trim(key, `">`))
		}
	case ir.ArrayAttr:
		for _, elem := range attr.Elems() {
			p.noteResources(elem)
		}
	case ir.DictAttr:
		for _, entry := range attr.Entries() {
			p.noteResources(entry.Value)
		}
	}
}

// metadata writes the {-# ... #-} section. Of the builtin blobs it has those that the text uses, in the order of use.
func (p *Printer) metadata(all []ir.Resource) {
	resources := make([]ir.Resource, p.resources.Len())
	for _, resource := range all {
		if resource.Section != "dialect_resources" || resource.Group != "builtin" {
			resources = append(resources, resource)
		} else if at := p.resources.Index(resource.Key); at >= 0 {
			resources[at] = resource
		}
	}
	var last ir.Resource
	for _, resource := range resources {
		section, group := string(ir.AppendName(nil, resource.Section)), string(ir.AppendName(nil, resource.Group))
		switch {
		case resource.Section == "" || resource.Blob != nil && p.options.Elide > 0:
			continue
		case last.Section == "":
			p.Text("\n{-#\n  " + section + ": {\n    " + group + ": {\n")
		case last.Section != resource.Section:
			p.Text("\n    }\n  },\n  " + section + ": {\n    " + group + ": {\n")
		case last.Group != resource.Group:
			p.Text("\n    },\n    " + group + ": {\n")
		default:
			p.Text(",\n")
		}
		p.text = ir.AppendName(append(p.text, "      "...), resource.Key)
		p.Text(": ").Text(resource.Text())
		last = resource
	}
	if last.Section != "" {
		p.Text("\n    }\n  }\n#-}\n")
	}
}
