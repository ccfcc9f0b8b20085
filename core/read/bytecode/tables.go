package bytecode

import "strings"

// opName is an entry of the file's table of ops.
type opName struct {
	name string
	// isRegistered says that the writer knew the op, and so wrote its properties in the op's own way.
	isRegistered bool
}

// mosaicDialect is put before each op of a Pallas kernel, so that no compiler takes the op for its own version.
const mosaicDialect = "stable_mosaic"

// readStrings reads their sizes, which come in reverse, and then their bytes. Each ends in a zero.
func (d *decoder) readStrings() {
	c := d.sections[stringSection]
	sizes := list(c, c.uint)
	d.strings = make([]string, len(sizes))
	for i := range d.strings {
		bytes := c.skip(sizes[len(sizes)-1-i])
		if bytes.left() == 0 {
			c.fail("string %d lacks its end", i)
		}
		d.strings[i] = d.textOf(span{bytes.at, bytes.end - 1})
	}
	c.finish()
}

func (c *cursor) string() string { return c.stringAt(c.uint()) }

func (c *cursor) stringAt(index uint64) string {
	text := *pick(c, c.d.strings, index, "string")
	c.include(extent{bytes: int64(len(text))})
	c.spend(int64(len(text)))
	return text
}

// flaggedSince reads a number that has a flag only from some version on.
func (c *cursor) flaggedSince(version uint64, before bool) (value uint64, flag bool) {
	if c.d.version < version {
		return c.uint(), before
	}
	return c.flagged()
}

func (c *cursor) dialect() string { return *pick(c, c.d.dialects, c.uint(), "dialect") }

func (d *decoder) readDialects() {
	c := d.sections[dialectSection]
	d.dialects = list(c, func() string {
		name, hasVersion := c.flaggedSince(withDialectVersions, false)
		if hasVersion {
			c.section()
		}
		return c.stringAt(name)
	})
	if d.version >= withElidedLocations {
		c.count()
	}
	for c.left() > 0 {
		dialect := c.dialect()
		for range c.count() {
			index, isRegistered := c.flaggedSince(withProperties, false)
			c.spend(int64(len(dialect)))
			d.opNames = append(d.opNames, opName{fullName(dialect, c.stringAt(index)), isRegistered})
		}
	}
}

func fullName(dialect, name string) string {
	switch {
	case name == "":
		return dialect
	case dialect == mosaicDialect && strings.Contains(name, "."):
		return name
	}
	return dialect + "." + name
}

// findEntries notes where each attribute and type lies. They come in groups by dialect.
func (d *decoder) findEntries() {
	sizes, data := d.sections[entrySizeSection], d.sections[entrySection]
	find := func(count int) (entries []entry) {
		for len(entries) < count {
			dialect := sizes.dialect()
			for range sizes.count() {
				size, isBinary := sizes.flagged()
				entries = append(entries, entry{span: data.skip(size), dialect: dialect, isBinary: isBinary})
			}
		}
		if len(entries) > count {
			sizes.fail("there are %d entries in place of %d", len(entries), count)
		}
		return entries
	}
	attrs, types := sizes.count(), sizes.count()
	d.attrs = find(attrs)
	d.types = find(types)
	sizes.finish()
}

func (d *decoder) findProperties() {
	if c := d.sections[propertySection]; c != nil && c.left() > 0 {
		d.properties = list(c, c.blob)
		c.finish()
	}
}
