package dump

import (
	"path"
	"slices"
	"strings"

	"github.com/passlens/passlens/core/aside"
	"github.com/passlens/passlens/core/read"
)

// banner is the line in front of a printed IR.
type banner struct {
	after, failed bool
	// class is the name of the pass's C++ class, and name that of its flag; either may be "".
	class, name, options string
	// on is the symbol of the op that the pass ran on, or "" for the whole module or an op without one.
	on string
	// anchor is the name of that op. Only a banner in module scope gives it.
	anchor string
	// doubtful is set if LLVM writes such banners too.
	doubtful bool
}

// passKey tells one pass from another.
type passKey struct{ class, name string }

func (b banner) pass() passKey { return passKey{b.class, b.name} }

// record is one printed IR.
type record struct {
	banner
	file string
	line int // of the text's start
	text string
	// whole is false if the text is one op, and not the program around it.
	whole, cutOff bool
	// unindented tells that ops inside it start in the first column, so that its end cannot be found.
	unindented bool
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
	// guessed is set if another op fits the text as well.
	guessed bool
	// module is the record that an op was cut from, or nil.
	module *record

	root    *part
	aliases aliases
	// counted is where lineAt last stopped, and breaks the number of line breaks up to there.
	counted, breaks int
}

// lineAt returns the file's line for an offset in the text. It is quick for offsets that rise.
func (r *record) lineAt(offset int) int {
	if offset < r.counted {
		r.counted, r.breaks = 0, 0
	}
	r.breaks += strings.Count(r.text[r.counted:offset], "\n")
	r.counted = offset
	return r.line + r.breaks
}

const bannerWords = "IR Dump "

// bannerLead returns what a line has in front of its banner. One that a comment quotes does not count.
func bannerLead(line string) (lead string, found bool) {
	lead, _, found = strings.Cut(line, bannerWords)
	if !found {
		return "", false
	}
	for _, opening := range []string{"// -----// ", "//-----// ", "-----// ", "// *** ", "*** "} {
		if lead, found := strings.CutSuffix(lead, opening); found {
			return lead, !strings.HasPrefix(strings.TrimSpace(lead), "// CHECK")
		}
	}
	return "", false
}

func parseBanner(line string) (b banner, ok bool) {
	lead, found := bannerLead(line)
	if !found || strings.HasPrefix(lead, "  ") {
		return b, false
	}
	b.doubtful = line[len(lead)] == '*'
	_, rest, _ := strings.Cut(line, bannerWords)
	if rest, b.after = strings.CutPrefix(rest, "After "); !b.after {
		if rest, ok = strings.CutPrefix(rest, "Before "); !ok {
			return b, false
		}
	}
	rest, _, _ = strings.Cut(rest, " //-----")
	rest, _, _ = strings.Cut(rest, " ***")
	if at := strings.LastIndex(rest, " ('"); at >= 0 {
		b.anchor, _, _ = strings.Cut(rest[at+len(" ('"):], "'")
		_, symbol, _ := strings.Cut(rest[at:], ": @")
		b.on = strings.Trim(symbol, `") `+"\r\n")
		rest = rest[:at]
	}
	rest, b.failed = strings.CutSuffix(strings.TrimSpace(rest), " Failed")
	if at := strings.LastIndex(rest, " ("); at >= 0 && strings.HasSuffix(rest, ")") {
		rest, b.name = rest[:at], rest[at+2:len(rest)-1]
	} else {
		rest, b.name, _ = strings.Cut(rest, ": ")
	}
	if name, options, has := strings.Cut(b.name, "{"); has {
		b.name, b.options = name, strings.TrimSpace(strings.TrimSuffix(options, "}"))
	}
	class, failed := strings.CutSuffix(rest, " Failed")
	b.class, b.failed = class[strings.LastIndex(class, "::")+1:], b.failed || failed
	b.class = strings.TrimPrefix(b.class, ":")
	return b, true
}

// scan finds the records of a file. What is not IR is passed over, but for errors.
func scan(file read.File) (records []*record) {
	s := &scanner{rest: clean(file.Text), line: 1, asides: aside.Collector{File: file.Name}}
	var diagnostics []string
	// A thread can break off behind a banner to run and print other passes. Its IR then follows theirs.
	var waiting []int
	for s.rest != "" {
		line := s.peek()
		b, isBanner := parseBanner(line)
		switch {
		case isBanner:
			s.take(line)
			lead, _ := bannerLead(line)
			s.asides.Interrupted(lead)
			r := &record{banner: b, file: file.Name, diagnostics: diagnostics}
			s.readIR(r)
			if b.doubtful && r.op == "" {
				continue
			}
			if r.op == "" {
				waiting = append(waiting, len(records))
			}
			r.ahead = s.asides.Take()
			records, diagnostics = append(records, r), nil
		case len(waiting) > 0 && opensOp(strings.TrimRight(line, " \r\n")):
			at := waiting[len(waiting)-1]
			r := &record{banner: records[at].banner, file: file.Name, diagnostics: records[at].diagnostics}
			r.ahead = records[at].ahead
			s.readIR(r)
			records[at], waiting = nil, waiting[:len(waiting)-1]
			records = append(records, r)
		default:
			s.asides.Line(s.line, line)
			s.take(line)
			if isDiagnostic(line) && len(diagnostics) < 20 {
				diagnostics = append(diagnostics, strings.TrimSpace(line))
			}
		}
	}
	records = slices.DeleteFunc(records, func(r *record) bool { return r == nil })
	if last := len(records) - 1; last >= 0 && records[last].failed {
		records[last].diagnostics = append(records[last].diagnostics, diagnostics...)
	}
	if len(records) > 0 {
		records[len(records)-1].behind = s.asides.Take()
	}
	return records
}

func isDiagnostic(line string) bool {
	return strings.Contains(line, ": error: ") || strings.HasPrefix(line, "error: ")
}

// namedRecord reads a file without a banner whose name gives the pass, as "module.0003.bridge.after_CSE.mlir" does.
func namedRecord(file read.File) *record {
	for field := range strings.SplitSeq(path.Base(file.Name), ".") {
		if when, class, found := strings.Cut(field, "_"); found && (when == "before" || when == "after") && class != strings.ToLower(class) {
			r := &record{banner: banner{after: when == "after", class: class}, file: file.Name}
			(&scanner{rest: file.Text, line: 1}).readIR(r)
			return r
		}
	}
	return nil
}

type scanner struct {
	rest   string
	line   int
	asides aside.Collector
}

func (s *scanner) peek() string {
	if end := strings.IndexByte(s.rest, '\n'); end >= 0 {
		return s.rest[:end+1]
	}
	return s.rest
}

func (s *scanner) take(line string) { s.rest, s.line = s.rest[len(line):], s.line+1 }

// readIR takes one op with the aliases and resources around it. It relies on how MLIR prints: only the op's first and
// last lines and its block labels start in the first column. Other output among them becomes empty lines.
func (s *scanner) readIR(r *record) {
	const ahead, inside, behind, resources = 0, 1, 2, 3
	var pieces []string
	start, stage, first := s.rest, ahead, ""
	r.line = s.line
	for s.rest != "" {
		line := s.peek()
		if line[0] != ' ' && strings.Contains(line, bannerWords) {
			break
		}
		trimmed, belongs := strings.TrimRight(line, " \r\n"), true
		switch {
		case trimmed == "" || stage != inside && isAlias(trimmed):
		case stage == resources:
			if strings.HasSuffix(trimmed, "#-}") {
				stage = behind
			}
		case stage == ahead && opensOp(trimmed), stage == inside && line[0] == '}':
			if stage == ahead {
				first = trimmed
			}
			r.describe(first, trimmed)
			if stage = behind; strings.HasSuffix(trimmed, "{") {
				stage = inside
			}
		case stage == behind && trimmed == "{-#":
			stage = resources
		default:
			belongs = stage == inside && (line[0] == ' ' || line[0] == '^')
			r.unindented = r.unindented || stage == inside && (opensOp(trimmed) || line[0] == '%' && strings.Contains(line, " = "))
		}
		if !belongs && stage == behind {
			break
		}
		if !belongs {
			s.asides.Line(s.line, line)
			pieces, start = append(pieces, start[:len(start)-len(s.rest)]), s.rest[len(line):]
		}
		s.take(line)
	}
	text := strings.Join(append(pieces, start[:len(start)-len(s.rest)]), "\n")
	r.text = strings.TrimRight(text, " \r\n")
	r.blanks = strings.Count(text[len(r.text):], "\n") - 1
	r.cutOff = stage != behind || r.unindented
	r.whole = r.whole || stage == ahead
}

func isAlias(line string) bool {
	if line == "" || line[0] != '#' && line[0] != '!' {
		return false
	}
	name, _, found := strings.Cut(line, " = ")
	return found && !strings.Contains(name, " ")
}

// opName returns the name at the start of a line, and what follows it.
func opName(line string) (name, rest string) {
	end := strings.IndexAny(line, " (")
	if end < 0 {
		end = len(line)
	}
	return strings.Trim(line[:end], `"`), line[end:]
}

func opensOp(line string) bool {
	name, rest := opName(line)
	if name == "" || name[0] < 'a' || name[0] > 'z' || strings.ContainsAny(name, ":/") {
		return false
	}
	return (name == "module" || name == "func" || strings.Contains(name, ".")) && (strings.HasSuffix(rest, "{") || symbolOf(line) != "")
}

// describe notes what the first and the last line of the IR say about its scope.
func (r *record) describe(first, last string) {
	r.op, _ = opName(first)
	r.symbol = symbolBetween(first, last)
	r.whole = isModule(r.op)
	if !r.whole && r.anchor == "" {
		r.on = r.symbol
	}
}

func isModule(op string) bool { return op == "module" || op == "builtin.module" }

// symbolBetween also looks behind an op's regions, where the generic form has the attributes that are no properties.
func symbolBetween(first, last string) string {
	if symbol := symbolOf(first); symbol != "" || first[0] != '"' {
		return symbol
	}
	return symbolOf(`"` + last)
}

func isFunction(op string) bool { return strings.HasSuffix(op, "func") }

// symbolOf returns the name that the op on a line defines, or "".
func symbolOf(line string) string {
	_, rest := opName(line)
	if strings.HasPrefix(line, `"`) {
		_, rest, _ = strings.Cut(rest, `sym_name = "`)
		rest, _, _ = strings.Cut(rest, `"`)
		return rest
	}
	rest = behindAt(rest)
	if quoted, isQuoted := strings.CutPrefix(rest, `"`); isQuoted {
		rest, _, _ = strings.Cut(quoted, `"`)
		return rest
	}
	symbol, _ := opName(strings.TrimSpace(rest))
	return symbol
}

// behindAt returns what follows the first @ outside brackets, or "" if a value or an attribute comes before it.
func behindAt(text string) string {
	depth := 0
	for i := range len(text) {
		switch c := text[i]; {
		case c == '%':
			return ""
		case strings.IndexByte("{([", c) >= 0:
			depth++
		case strings.IndexByte("})]", c) >= 0:
			depth--
		case depth == 0 && c == '=':
			return ""
		case depth == 0 && c == '@':
			return text[i+1:]
		}
	}
	return ""
}
