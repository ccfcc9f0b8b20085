package tflite

import (
	"encoding/binary"
	"maps"
	"slices"
)

// part is what a test puts into a flatbuffer.
type part interface {
	// write appends it, and returns the place to which an offset must lead.
	write(file *[]byte) int
}

type (
	// fields is a table, by slots.
	fields map[int]part
	// inline is a number in a table. It takes eight bytes, of which a field reads as many as it has.
	inline int64
	text   string
	int32s []int32
	int64s []int64
	reals  []float32
	parts  []part
	// repeated is a vector whose offsets all lead to one part.
	repeated struct {
		count int
		part  part
	}
)

func put[T uint16 | int32 | int64 | []int32 | []int64 | []float32](file *[]byte, value T) (at int) {
	at = len(*file)
	*file, _ = binary.Append(*file, binary.LittleEndian, value) // all of these have a fixed size
	return at
}

func link(file *[]byte, from, to int) { binary.LittleEndian.PutUint32((*file)[from:], uint32(to-from)) }

func vectorOf[T []int32 | []int64 | []float32](file *[]byte, values T) int {
	at := put(file, int32(len(values)))
	put(file, values)
	return at
}

func (n inline) write(file *[]byte) int { return put(file, int64(n)) }
func (v int32s) write(file *[]byte) int { return vectorOf(file, []int32(v)) }
func (v int64s) write(file *[]byte) int { return vectorOf(file, []int64(v)) }
func (v reals) write(file *[]byte) int  { return vectorOf(file, []float32(v)) }

func (t text) write(file *[]byte) int {
	at := put(file, int32(len(t)))
	*file = append(*file, t...)
	return at
}

func (v parts) write(file *[]byte) int {
	at := vectorOf(file, make([]int32, len(v)))
	for i, element := range v {
		link(file, at+4+4*i, element.write(file))
	}
	return at
}

func (r repeated) write(file *[]byte) int {
	at := vectorOf(file, make([]int32, r.count))
	shared := r.part.write(file)
	for i := range r.count {
		link(file, at+4+4*i, shared)
	}
	return at
}

func (f fields) write(file *[]byte) int {
	const slots = 14
	header := put(file, uint16(4+2*slots))
	put(file, uint16(4+8*len(f)))
	*file = append(*file, make([]byte, 2*slots)...)
	at := put(file, int32(len(*file)-header))
	used := slices.Sorted(maps.Keys(f))
	for _, slot := range used {
		number, _ := f[slot].(inline)
		offset := number.write(file) - at
		binary.LittleEndian.PutUint16((*file)[header+4+2*slot:], uint16(offset))
	}
	for i, slot := range used {
		if _, isInline := f[slot].(inline); !isInline {
			link(file, at+4+8*i, f[slot].write(file))
		}
	}
	return at
}

func (f fields) with(slot int, value part) fields {
	changed := maps.Clone(f)
	changed[slot] = value
	return changed
}

func (f fields) file() string {
	file := []byte("\x00\x00\x00\x00TFL3")
	link(&file, 0, f.write(&file))
	return string(file)
}

func caseOf(enum, name string) inline { return inline(slices.Index(schemaRows()[enum], name)) }

// oneOp returns a model whose operator takes the first tensors, and gives the last. The first is the model's input.
func oneOp(builtin string, operator fields, tensors ...part) fields {
	last := int32(len(tensors) - 1)
	inputs := make(int32s, last)
	for i := range inputs {
		inputs[i] = int32(i)
	}
	whole := fields{operatorInputs: inputs, operatorOutputs: int32s{last}}
	maps.Copy(whole, operator)
	subgraph := fields{
		subgraphTensors: parts(tensors), subgraphInputs: int32s{0}, subgraphOutputs: int32s{last},
		subgraphOperators: parts{whole},
	}
	return fields{
		modelOperatorCodes: parts{fields{codeBuiltin: caseOf("BuiltinOperator", builtin), codeCustom: text("Mine")}},
		modelSubgraphs:     parts{subgraph},
	}
}

// withBuffer gives a model its buffer 1.
func (f fields) withBuffer(data string) fields {
	return f.with(modelBuffers, parts{fields{}, fields{bufferData: text(data)}})
}

func (f fields) subgraph() fields { return f[modelSubgraphs].(parts)[0].(fields) }

func optionsTable(name string, options fields) fields {
	if kind := caseOf("BuiltinOptions", name); kind > 0 {
		return fields{operatorOptions: kind, operatorOptions + 1: options}
	}
	return fields{operatorOptions2: caseOf("BuiltinOptions2", name), operatorOptions2 + 1: options}
}
