package code

import (
	"encoding/binary"
	"strconv"
)

// WasmLanes is how many words a vector of WebAssembly has.
const WasmLanes = 4

// The module imports its memory under these names.
const (
	MemoryModule = "host"
	MemoryName   = "memory"
)

// Export is the name of a kernel in the module. It takes the address of its Arguments.
func (k Kernel) Export() string { return strconv.Itoa(int(k)) }

// The binary format's sections, types and kinds.
const (
	typeSection, importSection, functionSection, exportSection, codeSection = 1, 2, 3, 7, 10

	i32Type, vectorType, functionType, noResult = 0x7f, 0x7b, 0x60, 0x40
	functionKind, memoryKind                    = 0, 2
)

// Wasm returns a module with all kernels.
func Wasm() []byte {
	var signatures, exports, bodies []byte
	for k := range Kernels {
		signatures = append(signatures, 0)
		exports = append(appendSized(exports, []byte(k.Export())), functionKind, byte(k))
		// The one parameter is the first register. The other registers and the vectors are locals.
		body := &wasm{code: []byte{2, registers - 1, i32Type, vectors, vectorType}}
		k.write(body)
		bodies = appendSized(bodies, append(body.code, end))
	}
	memory := appendSized(appendSized(nil, []byte(MemoryModule)), []byte(MemoryName))
	memory = append(memory, memoryKind, 0, 0) // of any size

	module := []byte("\x00asm\x01\x00\x00\x00")
	section := func(id, count byte, entries []byte) {
		module = appendSized(append(module, id), append([]byte{count}, entries...))
	}
	section(typeSection, 1, []byte{functionType, 1, i32Type, 0})
	section(importSection, 1, memory)
	section(functionSection, byte(Kernels), signatures)
	section(exportSection, byte(Kernels), exports)
	section(codeSection, byte(Kernels), bodies)
	return module
}

func appendSized(to, content []byte) []byte {
	return append(binary.AppendUvarint(to, uint64(len(content))), content...)
}

// The opcodes. Those of vectors follow a prefix.
const (
	loop, ifThen, end, branchIf        = 0x03, 0x04, 0x0b, 0x0d
	localGet, localSet                 = 0x20, 0x21
	i32Load, i32Const                  = 0x28, 0x41
	i32Equal, i32Unequal, i32NotLess   = 0x46, 0x47, 0x4e
	i32Add, i32Multiply                = 0x6a, 0x6c
	vectorPrefix                       = 0xfd
	vectorLoad, splatLoad, vectorStore = 0x00, 0x09, 0x0b
	vectorConst, wordLoad, wordStore   = 0x0c, 0x5c, 0x5a
	widenBytes, widenHalves            = 0x89, 0xa9
	narrowHalves, narrowWords          = 0x66, 0x86
	convertInts                        = 0xfa
)

var opcodes = [...]byte{
	addFloats: 0xe4, subtractFloats: 0xe5, multiplyFloats: 0xe6, divideFloats: 0xe7,
	largerFloat: 0xeb, smallerFloat: 0xea, unequalFloats: 0x42, notLessFloats: 0x46,
	addInts: 0xae, multiplyInts: 0xb5, largerInt: 0xb8, smallerInt: 0xb6,
	and: 0x4e, or: 0x50, xor: 0x51,
}

var shiftOpcodes = [...]byte{unsigned: 0xad, signed: 0xac}

var comparisonsToZero = [...]byte{isZero: i32Equal, isNotZero: i32Unequal, isNotNegative: i32NotLess}

// wasm writes the body of a function. Of the 64 bits of a field, it reads the lower half.
type wasm struct{ code []byte }

func (v vector) local() byte { return registers + byte(v) }

func (w *wasm) emit(code ...byte) { w.code = append(w.code, code...) }

func (w *wasm) emitVector(opcode byte) {
	w.code = binary.AppendUvarint(append(w.code, vectorPrefix), uint64(opcode))
}

// emitOffset ends an instruction that reads or writes memory.
func (w *wasm) emitOffset(offset int) {
	const anyAlignment = 0
	w.code = binary.AppendUvarint(append(w.code, anyAlignment), uint64(offset))
}

func (w *wasm) pushInt(value int) {
	w.emit(i32Const)
	for ; value < -64 || value >= 64; value >>= 7 {
		w.emit(byte(value) | 0x80)
	}
	w.emit(byte(value) & 0x7f)
}

// pushRegisters pushes an address without its offset.
func (w *wasm) pushRegisters(a address) {
	w.emit(localGet, byte(a.base))
	if a.index != 0 {
		w.emit(localGet, byte(a.index), i32Add)
	}
}

func (w *wasm) pushWord(from address) {
	w.pushRegisters(from)
	w.emit(i32Load)
	w.emitOffset(from.offset)
}

func (w *wasm) lanes() int { return WasmLanes }

// unrolling is 1, since V8 would move the loads of all turns to the front, and run out of registers.
func (w *wasm) unrolling() int { return 1 }

func (w *wasm) get(to register, from field) { w.loadInt32(to, at(arguments, int(from))) }

func (w *wasm) set(to register, value int) {
	w.pushInt(value)
	w.emit(localSet, byte(to))
}

func (w *wasm) point(to register, from address) {
	w.pushRegisters(from)
	w.pushInt(from.offset)
	w.emit(i32Add, localSet, byte(to))
}

func (w *wasm) addField(to register, term field) {
	w.pushWord(at(arguments, int(term)))
	w.emit(localGet, byte(to), i32Add, localSet, byte(to))
}

func (w *wasm) multiplyField(to register, factor field) {
	w.pushWord(at(arguments, int(factor)))
	w.emit(localGet, byte(to), i32Multiply, localSet, byte(to))
}

func (w *wasm) loadInt32(to register, from address) {
	w.pushWord(from)
	w.emit(localSet, byte(to))
}

func (w *wasm) repeat(counter register, step int, body func()) {
	pushHasMore := func() {
		w.emit(localGet, byte(counter))
		w.pushInt(step)
		w.emit(i32NotLess)
	}
	pushHasMore()
	w.emit(ifThen, noResult, loop, noResult)
	body()
	w.point(counter, at(counter, -step))
	pushHasMore()
	w.emit(branchIf, 0, end, end)
}

func (w *wasm) when(r register, holds condition, body func()) {
	w.emit(localGet, byte(r), i32Const, 0, comparisonsToZero[holds], ifThen, noResult)
	body()
	w.emit(end)
}

func (w *wasm) read(opcode byte, to vector, from address) {
	w.pushRegisters(from)
	w.emitVector(opcode)
	w.emitOffset(from.offset)
	w.emit(localSet, to.local())
}

func (w *wasm) load(to vector, from address) { w.read(vectorLoad, to, from) }

func (w *wasm) splat(to vector, from address) { w.read(splatLoad, to, from) }

func (w *wasm) fill(to vector, bits uint32) {
	w.emitVector(vectorConst)
	for range WasmLanes {
		w.code = binary.LittleEndian.AppendUint32(w.code, bits)
	}
	w.emit(localSet, to.local())
}

func (w *wasm) store(to address, from vector) {
	w.pushRegisters(to)
	w.emit(localGet, from.local())
	w.emitVector(vectorStore)
	w.emitOffset(to.offset)
}

func (w *wasm) loadBytes(to vector, from address) {
	w.read(wordLoad, to, from)
	w.emit(localGet, to.local())
	w.emitVector(widenBytes)
	w.emitVector(widenHalves)
	w.emit(localSet, to.local())
}

func (w *wasm) storeBytes(to address, from vector) {
	for _, narrow := range []byte{narrowWords, narrowHalves} {
		w.emit(localGet, from.local(), localGet, from.local())
		w.emitVector(narrow)
		w.emit(localSet, from.local())
	}
	w.pushRegisters(to)
	w.emit(localGet, from.local())
	w.emitVector(wordStore)
	w.emitOffset(to.offset)
	w.emit(0) // the lane
}

func (w *wasm) compute(op operation, to, a, b vector) {
	w.emit(localGet, a.local(), localGet, b.local())
	w.emitVector(opcodes[op])
	w.emit(localSet, to.local())
}

func (w *wasm) intsToFloats(to, from vector) {
	w.emit(localGet, from.local())
	w.emitVector(convertInts)
	w.emit(localSet, to.local())
}

func (w *wasm) shiftRight(to, from vector, bits int, as signedness) {
	w.emit(localGet, from.local())
	w.pushInt(bits)
	w.emitVector(shiftOpcodes[as])
	w.emit(localSet, to.local())
}
