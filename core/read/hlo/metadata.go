package hlo

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/passlens/passlens/core/dialect/xla"
	"github.com/passlens/passlens/core/ir"
)

// tables are those ahead of the computations, by which instructions name their call stacks.
type tables struct {
	files, functions map[int]string
	places, frames   map[int]*ir.Attr
	// noParent is what the first frame has as its parent. Some versions of XLA print each parent one too high.
	noParent int
	// depths has the number of frames in each stack.
	depths map[int]int
}

// maxFrames is where a stack is cut off. A location is as deeply nested as its stack is long.
const maxFrames = 200

// fields is the inside of {a=1 b="c"}, without the quotes.
type fields map[string]string

func (f fields) number(name string) int {
	number, _ := strconv.Atoi(f[name])
	return number
}

func (s *scanner) fields() fields {
	found := fields{}
	s.expect("{")
	for !s.accept("}") {
		name := s.name("the name of a field")
		s.expect("=")
		found[name] = xla.Unquote(s.stretch("a value"))
		s.accept(",")
	}
	return found
}

func (p *parser) readTables() {
	p.tables = tables{
		files: map[int]string{}, functions: map[int]string{},
		places: map[int]*ir.Attr{}, frames: map[int]*ir.Attr{}, depths: map[int]int{},
	}
	p.rows("FileNames", func(id int) { p.files[id] = xla.Unquote(p.stretch("a file's name")) })
	p.rows("FunctionNames", func(id int) { p.functions[id] = xla.Unquote(p.stretch("a function's name")) })
	p.rows("FileLocations", func(id int) {
		f := p.fields()
		place := placeIn(p.files[f.number("file_name_id")], f, "")
		p.places[id] = ir.Location(ir.NamedLocation, strings.Clone(p.functions[f.number("function_name_id")]), place)
	})
	p.rows("StackFrames", p.readFrame)
}

func (p *parser) rows(table string, row func(id int)) {
	if !p.acceptWord(table) {
		return
	}
	for !p.atEnd() && p.text[p.at] >= '0' && p.text[p.at] <= '9' {
		row(int(p.count("the number of a row")))
	}
}

func (p *parser) readFrame(id int) {
	start := p.start()
	f := p.fields()
	if id == 1 {
		p.noParent = f.number("parent_frame_id")
	}
	frame, parent := p.places[f.number("file_location_id")], f.number("parent_frame_id")-p.noParent
	if frame == nil {
		p.failAt(start, "this frame names a place that FileLocations lacks")
	}
	if caller := p.frames[parent]; caller != nil && p.depths[parent] < maxFrames {
		frame, p.depths[id] = ir.Location(ir.CallSiteLocation, "", frame, caller), p.depths[parent]+1
	}
	p.frames[id] = frame
}

// placeIn reads the lines and columns of fields whose names have a prefix.
func placeIn(file string, f fields, prefix string) *ir.Attr {
	line, column := f.number(prefix+"line"), f.number(prefix+"column")
	lastLine, lastColumn := f.number(prefix+"end_line"), f.number(prefix+"end_column")
	text := fmt.Sprintf("%s:%d:%d", ir.AppendQuoted(nil, file), line, column)
	switch {
	case lastLine > line:
		text += fmt.Sprintf(" to %d:%d", lastLine, lastColumn)
	case lastColumn > column:
		text += fmt.Sprintf(" to :%d", lastColumn)
	}
	return ir.Location(ir.PlainLocation, text)
}

// metadata gives the location that JAX or TensorFlow would have written in MLIR, or nil.
func (p *parser) metadata() *ir.Attr {
	f := p.fields()
	location := p.frames[f.number("stack_frame_id")]
	if location == nil && f["source_file"] != "" {
		location = placeIn(f["source_file"], f, "source_")
	}
	name := strings.Clone(f["op_name"])
	switch {
	case name != "" && location != nil:
		location = ir.Location(ir.NamedLocation, name, location)
	case name != "":
		location = ir.Location(ir.NamedLocation, name)
	}
	if f["op_type"] != "" && location != nil {
		return ir.Location(ir.FusedLocation, "", ir.Location(ir.NamedLocation, f["op_type"]+":"), location)
	}
	return location
}

// withMetadata adds the name and the innermost frame of a location to some attributes.
func withMetadata(attrs ir.Attrs, location *ir.Attr) ir.Attrs {
	var parts []string
	if name := (ir.Loc{Attr: location}).Name(); name != "" {
		parts = append(parts, "op_name="+strconv.Quote(name))
	}
	if stacks, _ := ir.Stacks(location); len(stacks) > 0 && len(stacks[0].Frames) > 0 {
		frame := stacks[0].Frames[0]
		parts = append(parts, fmt.Sprintf("source_file=%q source_line=%d", frame.File, frame.Line))
	}
	if len(parts) == 0 {
		return attrs
	}
	return attrs.With("metadata", ir.Opaque("{"+strings.Join(parts, " ")+"}", nil))
}
