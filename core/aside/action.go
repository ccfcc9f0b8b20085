package aside

import "strings"

// Execution is one run of a pass on one op, as --log-actions-to tells it.
type Execution struct {
	// Class names the pass, and On is the op that it ran on, printed without its regions.
	Class, On string
	// IsInner says that this op is not the whole program. Symbol is its name, which the reader of the log fills in.
	IsInner bool
	Symbol  string
	Visits  []Visit
	// Partial is set if some of its lines are broken, or there was no room for them.
	Partial bool
	File    string
}

// Visit is one turn of an op: the patterns that were tried on it, in order. MLIR stops at the first that succeeds, so
// all but the last have failed. Of the last the log does not tell.
type Visit struct {
	// Op is printed as it was at that moment, without its regions.
	Op       string
	Patterns []string
	Line     int
}

// What is kept of actions.
const (
	maxActionBytes = 32 << 20
	maxThreads     = 1024
	maxNesting     = 256
)

const threadMark = "[thread "

type actionReader struct {
	threads map[string]*thread
	// outer is the thread that began the first pass. The others work for it.
	outer *thread
	// torn is the start of a line that other output broke into.
	torn  string
	names map[string]string
	bytes int
}

// thread holds the actions that have begun and are not completed.
type thread struct{ frames []frame }

type frame struct {
	execution *Execution
	// isPass tells the frame that began the execution. visit counts from 1 to the latest visit made right in the frame.
	isPass bool
	visit  int
}

func (t *thread) top() *frame { return &t.frames[len(t.frames)-1] }

func (c *Collector) readAction(number int, line string) bool {
	r := &c.actions
	if r.torn != "" && isWholeAction(r.torn) {
		c.act(number, r.torn) // only its line break was missing
		r.torn = ""
	}
	isStart, isEnd := strings.HasPrefix(line, threadMark), strings.HasSuffix(line, "`")
	switch {
	case isStart && isEnd && strings.Count(line, threadMark) == 1:
		if r.torn != "" {
			r.lose()
		}
	case isStart && !isEnd && r.torn == "":
		// What follows on the line is the rule above a report, or a diagnostic.
		start, _, isReport := strings.Cut(line, "===---")
		r.torn = keep(start)
		if !isReport {
			r.lose()
		}
		return isReport
	case isEnd && !isStart && r.torn != "":
		line, r.torn = r.torn+line, ""
	case isStart || isEnd && r.threads != nil:
		r.lose()
		return isStart
	default:
		return false
	}
	c.act(number, line)
	return true
}

func isWholeAction(line string) bool {
	_, tag, completes := strings.Cut(line, "] completed `")
	return strings.HasSuffix(line, ")`") || completes && strings.HasSuffix(tag, "`")
}

func (c *Collector) act(number int, line string) {
	name, event, _ := strings.Cut(strings.TrimPrefix(line, threadMark), "] ")
	t := c.actions.thread(name)
	if tag, completes := strings.CutPrefix(event, "completed `"); completes {
		t.complete(tag == "pass-execution`")
	} else if _, action, found := strings.Cut(event, "Action "); found && strings.HasPrefix(event, "begins ") {
		c.begin(t, number, action)
	}
}

// Interrupted takes what a banner has in front of it on its line. Actions are written through a buffer, so that may be
// the start of one, whose rest follows the IR.
func (c *Collector) Interrupted(lead string) {
	if lead != "" && (strings.HasPrefix(lead, threadMark) || strings.HasPrefix(threadMark, lead)) {
		c.actions.torn = keep(lead)
	}
}

// lose notes that a line could not be read.
func (r *actionReader) lose() {
	r.torn = ""
	for _, t := range r.threads {
		if top := t.top(); top.execution != nil {
			top.execution.Partial, top.visit = true, 0
		}
	}
}

func (r *actionReader) thread(name string) *thread {
	if r.threads == nil {
		r.threads, r.names = map[string]*thread{}, map[string]string{}
	}
	t := r.threads[name]
	if t == nil {
		t = &thread{frames: make([]frame, 1)}
		if len(r.threads) < maxThreads {
			r.threads[keep(name)] = t
		}
	}
	return t
}

// complete ends the latest action. The end of a pass also ends those whose last lines were lost.
func (t *thread) complete(isPass bool) {
	for len(t.frames) > 1 && (isPass || !t.top().isPass) {
		wasPass := t.top().isPass
		t.frames = t.frames[:len(t.frames)-1]
		if wasPass || !isPass {
			return
		}
	}
}

func (c *Collector) begin(t *thread, number int, action string) {
	r := &c.actions
	begun := frame{execution: t.top().execution}
	if rest, isPass := strings.CutPrefix(action, "`pass-execution` running `"); isPass {
		begun = frame{execution: c.execute(t, rest), isPass: true}
	} else if rest, isPattern := strings.CutPrefix(action, "`apply-pattern pattern: "); isPattern {
		r.try(t.top(), number, rest)
	}
	if len(t.frames) < maxNesting {
		t.frames = append(t.frames, begun)
	}
}

// execute reads "CSE` on Operation `func.func` (func.func @f() {...})`".
func (c *Collector) execute(t *thread, action string) *Execution {
	const overhead = 128
	r := &c.actions
	// Passes have more room than patterns, so that each can still say that its patterns were left out.
	if r.bytes > maxActionBytes+maxActionBytes/4 {
		return nil
	}
	class, rest, _ := strings.Cut(action, "`")
	_, on, _ := strings.Cut(rest, "` (")
	execution := &Execution{Class: r.intern(class), On: r.intern(strings.TrimSuffix(on, ")`")), File: c.File}
	if r.outer == nil {
		r.outer = t
	}
	host := t.top().execution
	isAdapted := host != nil && (host.IsInner || Class(host.Class) == "OpToOpPassAdaptor")
	execution.IsInner = t != r.outer || isAdapted || !strings.HasPrefix(rest, " on Operation `builtin.module`")
	r.bytes += overhead
	c.text().Executions = append(c.text().Executions, execution)
	return execution
}

func (r *actionReader) try(in *frame, number int, action string) {
	const visitBytes, patternBytes = 64, 24
	execution := in.execution
	if execution == nil {
		return
	}
	pattern, op, found := cutPattern(action)
	if !found || r.bytes > maxActionBytes {
		execution.Partial, in.visit = true, 0
		return
	}
	pattern, op = r.intern(pattern), r.intern(op)
	if in.visit == 0 || !execution.Visits[in.visit-1].goesOn(op, pattern) {
		execution.Visits = append(execution.Visits, Visit{Op: op, Line: number})
		in.visit = len(execution.Visits)
		r.bytes += visitBytes
	}
	visit := &execution.Visits[in.visit-1]
	visit.Patterns = append(visit.Patterns, pattern)
	r.bytes += patternBytes
}

// goesOn is false when the first pattern comes again: that is a new turn, or another op that is printed the same.
func (v *Visit) goesOn(op, pattern string) bool { return v.Op == op && v.Patterns[0] != pattern }

// cutPattern splits "NAME (OP)`". The name is of a C++ class, and may have brackets of its own.
func cutPattern(action string) (pattern, op string, found bool) {
	depth := 0
	for i := range len(action) {
		switch {
		case action[i] == '<':
			depth++
		case action[i] == '>':
			depth--
		case depth <= 0 && strings.HasPrefix(action[i:], " ("):
			op, found = strings.CutSuffix(action[i+len(" ("):], ")`")
			return action[:i], op, found
		}
	}
	return "", "", false
}

func (r *actionReader) intern(text string) string {
	const overhead = 48
	kept, known := r.names[text]
	if !known {
		kept = keep(text)
		r.names[kept] = kept
		r.bytes += overhead + len(kept)
	}
	return kept
}
