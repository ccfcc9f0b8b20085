package dump

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/passlens/passlens/core/aside"
)

// scanner goes through a log once, and finds its records.
type scanner struct {
	log *log
	// rest is what is left of a page. It begins at offset in the log, and on line.
	rest         string
	offset, line int

	records []*record
	// waiting holds the records without IR so far: a thread can break off behind a banner to run and print other passes.
	waiting []int
	// diagnostics are the errors since the last record.
	diagnostics []string
	asides      aside.Collector
	// chosen is set if the log repeats a flag that prints only some passes.
	chosen bool
	// withDebug takes the prints of --debug-only for passes, and sawDebug is set if there are any.
	withDebug, sawDebug bool
}

func newScanner(l *log) *scanner {
	return &scanner{log: l, line: 1, asides: aside.Collector{File: l.file.Name}}
}

// scan finds the records of a log. The prints of --debug-only count only if it has no others.
func scan(l *log) *scanner {
	s := newScanner(l)
	s.run()
	if len(s.records) == 0 && s.sawDebug {
		s = newScanner(newLog(l.file, l.shelf))
		s.withDebug = true
		s.run()
	}
	return s
}

func (s *scanner) run() {
	for line := s.peek(); line != ""; line = s.peek() {
		b, isBanner := parseBanner(line)
		switch {
		case isBanner:
			s.take(line)
			lead, _ := bannerLead(line)
			s.asides.Interrupted(lead)
			s.readRecord(b)
		case len(s.waiting) > 0 && opensOp(strings.TrimRight(line, " \r\n")):
			s.readAwaited()
		default:
			if isDiagnostic(line) && len(s.diagnostics) < 20 {
				s.diagnostics = append(s.diagnostics, strings.Clone(strings.TrimSpace(line)))
			}
			s.passOver(line)
		}
	}
	s.records = slices.DeleteFunc(s.records, func(r *record) bool { return r == nil })
	if len(s.records) == 0 {
		return
	}
	last := s.records[len(s.records)-1]
	last.behind = s.asides.Take()
	if last.failed {
		last.diagnostics = append(last.diagnostics, s.diagnostics...)
	}
}

func (s *scanner) readRecord(b banner) {
	r := &record{banner: b, file: s.log.file.Name, diagnostics: s.diagnostics}
	if b.isDebug() && !s.withDebug {
		s.sawDebug = true
		if first := strings.TrimRight(s.peek(), " \r\n"); opensOp(first) || isAlias(first) {
			s.readIR(r) // so that no banner that waits takes it
		}
		return
	}
	s.readIR(r)
	if b.doubtful && r.op == "" {
		return
	}
	if r.op == "" {
		s.waiting = append(s.waiting, len(s.records))
	}
	r.ahead = s.asides.Take()
	s.records, s.diagnostics = append(s.records, r), nil
}

func (s *scanner) readAwaited() {
	at := s.waiting[len(s.waiting)-1]
	begun := s.records[at]
	r := &record{banner: begun.banner, file: begun.file, diagnostics: begun.diagnostics, ahead: begun.ahead}
	s.readIR(r)
	s.records[at], s.waiting = nil, s.waiting[:len(s.waiting)-1]
	s.records = append(s.records, r)
}

func isDiagnostic(line string) bool {
	return strings.Contains(line, ": error: ") || strings.HasPrefix(line, "error: ")
}

// namedRecord reads a file without a banner whose name gives the pass, as "module.0003.bridge.after_CSE.mlir" does.
func namedRecord(l *log) *record {
	for field := range strings.SplitSeq(path.Base(l.file.Name), ".") {
		when, class, _ := strings.Cut(field, "_")
		if (when == "before" || when == "after") && class != strings.ToLower(class) {
			r := &record{banner: banner{after: when == "after", class: class}, file: l.file.Name}
			newScanner(l).readIR(r)
			return r
		}
	}
	return nil
}

// peek returns the next line, or "" at the end.
func (s *scanner) peek() string {
	if s.rest == "" {
		s.rest = s.log.nextPage()
	}
	if end := strings.IndexByte(s.rest, '\n'); end >= 0 {
		return s.rest[:end+1]
	}
	return s.rest
}

func (s *scanner) take(line string) {
	s.rest = s.rest[len(line):]
	s.offset += len(line)
	s.line++
}

// takeIndented takes the indented lines that come next on the page. Nearly all of a log goes through here.
func (s *scanner) takeIndented() {
	rest, lines := s.rest, 0
	for rest != "" && rest[0] == ' ' {
		end := strings.IndexByte(rest, '\n')
		if end < 0 {
			break
		}
		rest, lines = rest[end+1:], lines+1
	}
	s.offset += len(s.rest) - len(rest)
	s.rest, s.line = rest, s.line+lines
}

// choosesPasses matches the flags that print only some passes, which a log may repeat from its command line.
var choosesPasses = regexp.MustCompile(`-print-ir-(before|after)[= ]`)

// passOver takes a line that is no IR.
func (s *scanner) passOver(line string) {
	s.chosen = s.chosen || strings.Contains(line, "-print-ir-") && choosesPasses.MatchString(line)
	s.asides.Line(s.line, line)
	s.take(line)
}

// stage is how far the print of an op has come.
type stage uint8

const (
	ahead stage = iota
	inside
	behind
	inResources
)

// readIR takes one op with the aliases and resources around it. It relies on how MLIR prints: only the op's first and
// last lines and its block labels start in the first column. Other output among them becomes empty lines.
func (s *scanner) readIR(r *record) {
	at := &printReader{record: r}
	text := stretches{start: s.offset}
	r.line = s.line
	for line := s.peek(); line != ""; line = s.peek() {
		if at.stage == inside && line[0] == ' ' {
			s.take(line)
			s.takeIndented()
			continue
		}
		if line[0] != ' ' && strings.Contains(line, bannerWords) {
			break
		}
		if at.takes(line) {
			s.take(line)
			continue
		}
		if at.stage == behind {
			break
		}
		text.skip(s.offset, len(line))
		s.passOver(line)
	}
	r.blanks = r.lieIn(s.log, text.end(s.offset)) - 1
	r.cutOff = at.stage != behind || r.unindented || r.tooLarge
	r.whole = r.whole || at.stage == ahead
}

// printReader follows the lines of one print.
type printReader struct {
	*record
	stage stage
	first string
}

// takes reports whether a line belongs to the print.
func (p *printReader) takes(line string) bool {
	trimmed := strings.TrimRight(line, " \r\n")
	switch {
	case trimmed == "":
	case p.stage != inside && isAlias(trimmed):
		p.hasAliases = true
	case p.stage == inResources:
		if strings.HasSuffix(trimmed, "#-}") {
			p.stage = behind
		}
	case p.stage == ahead && opensOp(trimmed), p.stage == inside && line[0] == '}':
		p.first = cmp.Or(p.first, trimmed)
		p.describe(p.first, trimmed)
		p.stage = behind
		if strings.HasSuffix(trimmed, "{") {
			p.stage = inside
		}
	case p.stage == behind && trimmed == "{-#":
		p.stage = inResources
	case p.stage == inside:
		isOp := opensOp(trimmed) || line[0] == '%' && strings.Contains(line, " = ")
		p.unindented = p.unindented || isOp
		return line[0] == '^'
	default:
		return false
	}
	return true
}
