package site

import "bytes"

// Before each call, Go's WebAssembly stores the address to return to: i64.const ADDRESS, and then these bytes.
const constOpcode, beforeCall = 0x42, "\x37\x03\x00\x41\x00\x10"

// subtractReturns makes each such address the difference from the one before, digit by digit. No two addresses are
// alike, but their differences are, so the program packs smaller. web/browser/returns.ts undoes it.
func subtractReturns(program []byte) {
	const more, fewest, most = 0x80, 3, 5
	var previous [most]byte
	for end := 0; ; end += len(beforeCall) {
		next := bytes.Index(program[end:], []byte(beforeCall))
		if next < 0 {
			return
		}
		end += next
		start := end - 1
		for start > 0 && end-start < most && program[start-1] >= more {
			start--
		}
		if start <= 0 || end-start < fewest || program[start-1] != constOpcode || program[end-1] >= more {
			continue
		}
		for i, digit := range program[start:end] {
			program[start+i], previous[i] = digit&more|(digit-previous[i])&^more, digit
		}
	}
}
