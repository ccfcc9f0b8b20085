package aside

import "strings"

// Severity is the word that begins a diagnostic.
type Severity string

// The severities, from the gravest.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
	Remark  Severity = "remark"
	note    Severity = "note"
)

// Message is a diagnostic's own words, or one of its notes.
type Message struct {
	// Place is "file:line:column", or a location as in "loc(...)", or "".
	Place string
	Text  string
}

// Diagnostic is an error, a warning or a remark.
type Diagnostic struct {
	Message
	Severity Severity
	Notes    []Message
	// Op is the op of "see current operation", or "". Of one with regions it has the first line and the last.
	Op string
	// File and Line are where the log has it.
	File string
	Line int
	// The reader of the log fills these in. Within is the symbol of the op that the pass was at, if that is known, and
	// Doubt says why the diagnostic may be of another step.
	Within, Doubt string
}

// What is kept of diagnostics. Errors have room of their own, so that a flood of remarks does not hide one.
const (
	maxInStretch = 500
	maxBytes     = 8 << 20
	maxNotes     = 40
	maxRunOn     = 8 // lines of one message
)

const currentOp = "see current operation:"

type diagnosticReader struct {
	// open is the diagnostic that the next lines may add to, or nil.
	open *Diagnostic
	// runOn holds the lines since its latest message. They are more of it if a quoted line with a caret ends them.
	runOn []string
	stage stage
	bytes int
}

type stage uint8

const (
	inMessage stage = iota
	beforeOp
	inOp
	behindMessage
)

func (c *Collector) readDiagnostic(number int, line string) {
	r := &c.diagnostics
	severity, message := parseMessage(line)
	switch {
	case severity == "" && r.open != nil:
		r.goOn(line)
	case severity == note && r.open != nil:
		r.addNote(message)
	case severity == "" || severity == note:
	case !r.hasRoom(severity, c.text()):
		c.text().LeftOut++
		r.open = nil
	default:
		text := c.text()
		begun := Diagnostic{Message: r.keep(message), Severity: severity, File: c.File, Line: number}
		text.Diagnostics = append(text.Diagnostics, begun)
		r.open, r.stage, r.runOn = &text.Diagnostics[len(text.Diagnostics)-1], inMessage, nil
	}
}

func (r *diagnosticReader) hasRoom(severity Severity, text *Text) bool {
	share := 1
	if severity == Error {
		share = 2
	}
	return len(text.Diagnostics) < share*maxInStretch && r.bytes < share*maxBytes
}

func (r *diagnosticReader) keep(message Message) Message {
	const overhead = 128
	kept := Message{keep(message.Place), keep(message.Text)}
	r.bytes += overhead + len(kept.Place) + len(kept.Text)
	return kept
}

func (r *diagnosticReader) addNote(message Message) {
	op, isOp := strings.CutPrefix(message.Text, currentOp)
	r.runOn = nil
	switch {
	case isOp && r.open.Op == "":
		r.stage = beforeOp
		r.goOn(strings.TrimSpace(op))
	case len(r.open.Notes) < maxNotes:
		r.open.Notes, r.stage = append(r.open.Notes, r.keep(message)), inMessage
	default:
		r.stage = behindMessage
	}
}

// goOn takes a line that follows a message and begins no other.
func (r *diagnosticReader) goOn(line string) {
	switch {
	case r.stage == beforeOp && line != "":
		r.open.Op, r.stage = r.keep(Message{Text: line}).Text, behindMessage
		if strings.HasSuffix(line, "{") {
			r.stage = inOp
		}
	case r.stage == inOp && strings.HasPrefix(line, "}") && !strings.HasSuffix(line, "{"):
		r.open.Op += "..." + r.keep(Message{Text: line}).Text
		r.stage = behindMessage
	case r.stage != inMessage:
	case isCaret(line):
		r.endMessage()
	case len(r.runOn) < maxRunOn:
		r.runOn = append(r.runOn, keep(line))
	default:
		r.stage, r.runOn = behindMessage, nil
	}
}

func (r *diagnosticReader) endMessage() {
	message := &r.open.Message
	if notes := r.open.Notes; len(notes) > 0 {
		message = &notes[len(notes)-1]
	}
	if quoted := len(r.runOn) - 1; quoted > 0 {
		more := r.keep(Message{Text: strings.Join(r.runOn[:quoted], "\n")})
		message.Text = strings.TrimSpace(message.Text + "\n" + more.Text)
	}
	r.stage, r.runOn = behindMessage, nil
}

func isCaret(line string) bool { return strings.Trim(line, " \t~") == "^" }

// parseMessage reads "PLACE: SEVERITY: TEXT". The severity is "" for any other line.
func parseMessage(line string) (Severity, Message) {
	if line == "" || line[0] == ' ' {
		return "", Message{}
	}
	for end := 0; ; end++ {
		next := strings.IndexByte(line[end:], ':')
		if next < 0 {
			return "", Message{}
		}
		end += next
		severity := severityEnding(line[:end])
		if severity == "" || end+1 < len(line) && line[end+1] != ' ' {
			continue
		}
		place, isPlace := placeIn(line[:end-len(severity)])
		if isPlace && !isOfCompilerFlag(line) {
			return severity, withLocation(Message{place, strings.TrimSpace(line[end+1:])})
		}
	}
}

func severityEnding(text string) Severity {
	for _, severity := range [...]Severity{Error, Warning, Remark, note} {
		if strings.HasSuffix(text, string(severity)) {
			return severity
		}
	}
	return ""
}

// placeIn returns the place in what comes before a severity.
func placeIn(lead string) (place string, isPlace bool) {
	place, isPlace = strings.CutSuffix(lead, ": ")
	switch {
	case lead == "" || strings.HasSuffix(place, "<unknown>:0") || place == "loc(unknown)":
		return "", true
	case !isPlace || strings.HasPrefix(place, "//"):
		return "", false
	case strings.HasPrefix(place, "loc("):
		return place, strings.HasSuffix(place, ")")
	}
	file := strings.TrimRight(place, "0123456789")
	return place, file != place && strings.HasSuffix(file, ":")
}

// isOfCompilerFlag tells the warnings of a C++ compiler, which the log of a build has too.
func isOfCompilerFlag(line string) bool {
	return strings.HasSuffix(line, "]") && strings.Contains(line, " [-W")
}

// withLocation moves a location that names no file, which MLIR writes in front of the text, to its place.
func withLocation(message Message) Message {
	if message.Place != "" || !strings.HasPrefix(message.Text, "loc(") {
		return message
	}
	if location, text, found := strings.Cut(message.Text, "): "); found {
		return Message{location + ")", text}
	}
	return message
}
