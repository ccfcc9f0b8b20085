package dump

import (
	"strings"
	"unique"

	"github.com/passlens/passlens/core/aside"
)

// record is one printed IR.
type record struct {
	banner
	file string
	line int // of the text's start
	printed
	// whole is false if the text is one op, and not the program around it.
	whole, cutOff bool
	// unindented tells that ops inside it start in the first column, so that its end cannot be found.
	unindented bool
	tooLarge   bool
	// diagnostics are the errors that were printed since the record before.
	diagnostics []string
	// ahead is all that the log says between the record before and this one, or nil. The last of a file has behind too.
	ahead, behind *aside.Text
	// op is the name of the text's op, and symbol the name that it defines.
	op, symbol string
	// blanks counts the empty lines that follow the text.
	blanks int
	// address leads to the op that the pass ran on, and rank orders that op among those printed alone.
	address address
	rank    int
	// anchored is that op within a text of the whole program, if there is an address.
	anchored *part
	// guessed is set if another op fits the text as well.
	guessed bool
	// module is the record that an op was cut from, or nil.
	module *record

	root *part
	// counted is where lineAt last stopped, and breaks the number of line breaks up to there.
	counted, breaks int
}

// lineAt returns the file's line for an offset in the text. It is quick for offsets that rise.
func (r *record) lineAt(offset int) int {
	if offset < r.counted {
		r.counted, r.breaks = 0, 0
	}
	r.breaks += strings.Count(r.text()[r.counted:offset], "\n")
	r.counted = offset
	return r.line + r.breaks
}

// describe notes what the first and the last line of the IR say about its scope.
func (r *record) describe(first, last string) {
	op, _ := opName(first)
	r.op, r.symbol = intern(op), intern(symbolBetween(first, last))
	r.whole = isModule(r.op)
	if !r.whole && r.anchor == "" {
		r.on = r.symbol
	}
}

// intern keeps a name without the text that it is a part of.
func intern(name string) string { return unique.Make(name).Value() }
