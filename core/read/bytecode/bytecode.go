// Package bytecode reads MLIR bytecode of versions 0 to 6, and StableHLO's portable form, which is written in it.
package bytecode

import (
	"io"
	"regexp"
	"strconv"
	"sync/atomic"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/read"
)

const magic = "ML\xefR"

// The versions of the format, by what each has added.
const (
	withDialectVersions = 1 + iota
	withRegionSections
	withUseOrders
	withElidedLocations
	withProperties
	withSparseSegments
	newestVersion = withSparseSegments
)

// The sections of a file.
const (
	stringSection = iota
	dialectSection
	entrySection
	entrySizeSection
	opSection
	resourceSection
	resourceSizeSection
	dialectVersionSection
	propertySection
	sectionCount
)

var sectionNames = [sectionCount]string{
	"the strings", "the dialects", "the attributes and types", "the sizes of the attributes and types", "the ops",
	"the resources", "the sizes of the resources", "the version of a dialect", "the properties",
}

// decoder reads one file. Its methods, and those of a cursor, fail by unwinding to decode.
type decoder struct {
	pages
	version uint64
	// release is the major version of the MLIR that wrote the file, or 0 if the file does not say.
	release  int
	sections [sectionCount]*cursor

	strings      []string
	dialects     []string
	opNames      []opName
	attrs, types []entry
	properties   []span
	// handles are the keys of the dialects' resources.
	handles   []string
	resources []ir.Resource

	budget
	distincts int
	// casts are those that may only have joined portable types to builtin ones.
	casts      []*ir.Op
	isPortable bool
}

// Open reads MLIR bytecode, alone or within a function that JAX has exported.
func Open(file read.File, _ []read.File) (*read.Model, error) {
	if field, isExported := read.ExportedModuleField(file.Head()); isExported {
		return openExported(file.Bytes(), field)
	}
	return open(file.Bytes())
}

func open(bytes *io.SectionReader) (*read.Model, error) {
	program, err := decode(bytes)
	if err != nil {
		return nil, err
	}
	snapshot := program.Freeze()
	var unused atomic.Pointer[ir.Program]
	unused.Store(program)
	load := func(read.Ends) (*ir.Program, error) {
		if first := unused.Swap(nil); first != nil {
			return first, nil
		}
		return snapshot.Thaw(), nil
	}
	return &read.Model{Load: load}, nil
}

// Decode reads bytecode that an attribute holds. The error is a *read.Fault.
func Decode(data string) (*ir.Program, error) {
	return decode(read.Section(data))
}

func decode(bytes *io.SectionReader) (program *ir.Program, err error) {
	err = read.Catch(func() { program = readProgram(bytes) })
	return program, err
}

func readProgram(bytes *io.SectionReader) *ir.Program {
	d := &decoder{pages: pages{file: bytes}, budget: budgetFor(bytes.Size())}
	file := d.cursorAt(span{0, bytes.Size()}, "")
	d.readHeader(file)
	d.findSections(file)
	d.readStrings()
	d.readDialects()
	d.findEntries()
	d.findProperties()
	d.readResources()
	program := ir.NewProgram(d.readModule())
	// Some compiler has accepted the ops, so one that does not fit its spec is of another version.
	program.Trailer.Resources, program.Trailer.Dumped = d.resources, true
	program.ResetUseOrder()
	return program
}

var mlirRelease = regexp.MustCompile(`^MLIR(\d\d)\.`)

func (d *decoder) readHeader(c *cursor) {
	if c.text(int64(len(magic))) != magic {
		c.failAt(0, "this is no MLIR bytecode")
	}
	if d.version = c.uint(); d.version > newestVersion {
		c.failAt(int64(len(magic)), "this is version %d of MLIR's bytecode, and Passlens reads versions 0 to %d",
			d.version, newestVersion)
	}
	if release := mlirRelease.FindStringSubmatch(c.terminated()); release != nil {
		d.release, _ = strconv.Atoi(release[1])
	}
}

func (d *decoder) findSections(c *cursor) {
	for c.left() > 0 {
		start := c.at
		id, section := c.section()
		if d.sections[id] != nil {
			c.failAt(start, "the section of %s is there twice", sectionNames[id])
		}
		d.sections[id] = section
	}
	needed := []int{stringSection, dialectSection, entrySection, entrySizeSection, opSection}
	if d.version >= withProperties {
		needed = append(needed, propertySection)
	}
	for _, id := range needed {
		if d.sections[id] == nil {
			c.fail("the file ends without the section of %s; it may be cut off", sectionNames[id])
		}
	}
}

// section passes over a section, and returns a cursor for what is in it.
func (c *cursor) section() (id byte, inside *cursor) {
	const isAligned = 0x80
	start, head := c.at, c.byte()
	if id = head &^ isAligned; id >= sectionCount {
		c.failAt(start, "there is no section of kind %d", id)
	}
	size := c.uint()
	if head&isAligned != 0 {
		c.align(c.uint())
	}
	if size > uint64(c.left()) {
		c.failAt(start, "the section of %s has %d bytes, but only %d are left; the file may be cut off",
			sectionNames[id], size, c.left())
	}
	return id, c.d.cursorAt(c.skip(size), sectionNames[id])
}
