package site

import (
	"encoding/binary"
	"slices"
)

// What WebAssembly's binary format says of a module's data.
const headerBytes, dataSection, offsetOpcode, endOpcode = 8, 11, 0x41, 0x0b

// joinSegments gives a module from Go's linker one segment of data. The linker cuts out each run of zeros, but the
// addresses of its 100,000 pieces pack worse than the zeros do.
func joinSegments(module []byte) []byte {
	for start := headerBytes; start < len(module); {
		size, rest := cutNumber(module[start+1:])
		if module[start] == dataSection {
			section := oneSegment(rest[:size])
			heading := binary.AppendUvarint([]byte{dataSection}, uint64(len(section)))
			return slices.Concat(module[:start], heading, section, rest[size:])
		}
		start = len(module) - len(rest) + size
	}
	return module
}

func cutNumber(bytes []byte) (number int, rest []byte) {
	value, length := binary.Uvarint(bytes)
	return int(value), bytes[length:]
}

// oneSegment starts at address 0, since memory is zero wherever no segment lies.
func oneSegment(section []byte) []byte {
	var memory []byte
	count, rest := cutNumber(section)
	for range count {
		var address, size int
		address, rest = cutNumber(rest[2:]) // after the memory's index and offsetOpcode
		size, rest = cutNumber(rest[1:])    // after endOpcode
		memory = append(memory, make([]byte, max(0, address+size-len(memory)))...)
		copy(memory[address:], rest[:size])
		rest = rest[size:]
	}
	return append(binary.AppendUvarint([]byte{1, 0, offsetOpcode, 0, endOpcode}, uint64(len(memory))), memory...)
}
