package bytecode

import (
	"errors"
	"fmt"
	"strings"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/syntax"
)

// entry is an attribute or a type of the file. It is decoded when it is first used.
type entry struct {
	span
	dialect  string
	isBinary bool
	isBusy   bool
	attr     *ir.Attr
	typ      *ir.Type
	extent
}

// extent tells about how long and how deep an entry is once all that it refers to is written out.
type extent struct {
	bytes int64
	depth int
}

// budget bounds what entries stand for. They refer to each other, and so could double at each step.
type budget struct {
	// mostBytes is for one entry, and bytesLeft for all uses together.
	mostBytes, bytesLeft int64
	// nesting counts the entries that are being decoded.
	nesting int
}

func budgetFor(fileBytes int64) budget {
	return budget{mostBytes: 16<<20 + fileBytes, bytesLeft: 64<<20 + 256*fileBytes}
}

const tooDeep = "this is nested more than %d levels deep, which is the limit"

// include counts a part of the entry that c reads.
func (c *cursor) include(part extent) {
	if c.index < 0 {
		return // a section is no entry
	}
	c.bytes, c.depth = c.bytes+part.bytes, max(c.depth, part.depth)
	if c.depth >= syntax.MaxNesting {
		panic(c.fault(c.at, tooDeep, syntax.MaxNesting))
	}
	if c.bytes > c.d.mostBytes {
		panic(c.fault(c.at, "this stands for more than %d MiB of text, which is the limit", c.d.mostBytes>>20))
	}
}

func (c *cursor) spend(bytes int64) {
	if c.d.bytesLeft -= bytes; c.d.bytesLeft < 0 {
		limit := budgetFor(c.d.file.Size()).bytesLeft >> 20
		panic(c.fault(c.at, "the file stands for more than %d MiB of text, which is the limit for its size", limit))
	}
}

// entry returns an entry of a table, for which it calls decode if that is still to do.
func (c *cursor) entry(table []entry, index uint64, what string, decode func(*entry, *cursor)) *entry {
	e := pick(c, table, index, what)
	if e.attr == nil && e.typ == nil {
		if e.isBusy {
			c.fail("%s %d is a part of itself", what, index)
		}
		if c.d.nesting++; c.d.nesting > syntax.MaxNesting {
			panic(c.fault(c.at, tooDeep, syntax.MaxNesting))
		}
		inside := &cursor{span: e.span, d: c.d, within: what, index: int(index)}
		e.isBusy = true
		decode(e, inside)
		inside.finish()
		e.extent = extent{inside.bytes + e.left(), inside.depth + 1}
		c.d.nesting--
	}
	c.include(e.extent)
	// Locations are never written out all at once, so only a single one is bounded.
	if e.attr.Kind() != ir.LocationAttr {
		c.spend(e.bytes)
	}
	return e
}

func (c *cursor) attr() *ir.Attr { return c.attrAt(c.uint()) }

func (c *cursor) attrAt(index uint64) *ir.Attr {
	return c.entry(c.d.attrs, index, "attribute", (*entry).decodeAttr).attr
}

// optionalAttr returns nil for one that is left out.
func (c *cursor) optionalAttr() *ir.Attr {
	index, isThere := c.flagged()
	if !isThere {
		if index != 0 {
			c.fail("an attribute that is left out has the number %d", index)
		}
		return nil
	}
	return c.attrAt(index)
}

func (c *cursor) attrOf(kind ir.AttrKind, what string) *ir.Attr {
	attr := c.attr()
	if attr.Kind() != kind {
		c.fail("expected %s", what)
	}
	return attr
}

func (c *cursor) stringAttr() string { return c.attrOf(ir.StringAttr, "a string").Str() }

func (c *cursor) typ() *ir.Type { return c.typeAt(c.uint()) }

func (c *cursor) typeAt(index uint64) *ir.Type {
	return c.entry(c.d.types, index, "type", (*entry).decodeType).typ
}

func (e *entry) decodeAttr(c *cursor) {
	switch {
	case !e.isBinary:
		e.attr = parsed(c, c.terminated(), syntax.ParseAttr)
	case e.dialect == "builtin":
		e.attr = c.builtinAttr()
	case e.dialect == portableDialect:
		e.attr = c.portableAttr()
	case e.dialect == "sdy":
		e.attr = tried(c, (*cursor).shardyAttr)
	default:
		e.attr = templated(c, attrTemplates[e.dialect], e.dialect, syntax.ParseAttr)
	}
	if e.attr == nil {
		c.span = e.span
		e.attr = c.meshAttr(e.dialect)
	}
	if e.attr == nil {
		e.attr = ir.Opaque("#"+c.undecoded(e), nil)
	}
}

func (e *entry) decodeType(c *cursor) {
	switch {
	case !e.isBinary:
		e.typ = parsed(c, c.terminated(), syntax.ParseType)
	case e.dialect == "builtin":
		e.typ = c.builtinType()
	case e.dialect == portableDialect:
		e.typ = c.portableType()
	case e.dialect == "quant":
		e.typ = tried(c, (*cursor).quantType)
	default:
		e.typ = templated(c, typeTemplates[e.dialect], e.dialect, syntax.ParseType)
	}
	if e.typ == nil {
		e.typ = ir.OpaqueType("!" + c.undecoded(e))
	}
}

// tried returns what decode does, or nil if the rest of the span is not what that reads.
func tried[T any](c *cursor, decode func(*cursor) *T) (result *T) {
	if !c.try(func(c *cursor) { result = decode(c) }) {
		return nil
	}
	return result
}

func parsed[T any](c *cursor, text string, parse func(string) (*T, error)) *T {
	result, err := parse(text)
	if located, isLocated := errors.AsType[*ir.Error](err); isLocated {
		c.fail("%s, in %.80q", located.Message, text)
	}
	return result
}

// undecoded passes over an entry whose encoding is not known, and spells its bytes.
func (c *cursor) undecoded(e *entry) string {
	c.at = c.end
	c.spend(int64(len(e.dialect)))
	dialect := ir.AppendQuoted(nil, e.dialect)
	return fmt.Sprintf(`passlens.bytecode<%s, "0x%X">`, dialect, c.d.textOf(e.span))
}

func joined[T any](items []T, spell func(T) string) string {
	return strings.Join(ir.Map(items, spell), ", ")
}
