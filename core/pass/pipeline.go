package pass

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/passlens/passlens/core/internal/spelling"
	"github.com/passlens/passlens/core/ir"
)

// Step is one pass of a pipeline.
type Step struct {
	Pass *Pass
	// Options holds those that the text gave.
	Options map[string]string
	// Nest is the way from the module to the ops that the pass runs on: empty for the module itself.
	Nest []Anchor
	// Samples are the inputs for a pass that runs the program. They are too many for an option.
	Samples []byte
}

// Pipeline is a list of passes, with named pipelines written out.
type Pipeline []Step

// PipelineError is a fault in the text of a pipeline.
type PipelineError struct {
	// Offset is that of the byte at fault.
	Offset  int
	Message string
}

func (e *PipelineError) Error() string { return e.Message }

// String returns the step as pipeline text.
func (s Step) String() string {
	text := s.Pass.Name
	if len(s.Options) > 0 {
		text += "{" + strings.Join(ir.Map(slices.Sorted(maps.Keys(s.Options)), s.optionText), " ") + "}"
	}
	nest := s.Nest
	if s.Pass.On != Module && s.Pass.On != Any && len(nest) == 1 {
		nest = nil // it nests by itself
	} else if len(nest) > 0 && (nest[0] == Module || nest[0] == Any) {
		nest = append([]Anchor{Module}, nest...) // the outermost is the program itself
	}
	for _, anchor := range slices.Backward(nest) {
		text = string(anchor) + "(" + text + ")"
	}
	return text
}

func (s Step) optionText(name string) string {
	text, _ := spell(s.Options[name])
	return name + "=" + text
}

// spell wraps an option's value so that it reads back, and reports whether it could: the text has no escapes.
func spell(value string) (text string, ok bool) {
	for _, text = range []string{value, "{" + value + "}", `"` + value + `"`, "'" + value + "'"} {
		p := pipelineParser{text: text + "}"}
		if read, err := p.optionValue(); err == nil && read == value && p.at == len(text) {
			return text, true
		}
	}
	return text, false
}

// String returns the pipeline as a bare list, which Parse reads back.
func (p Pipeline) String() string { return strings.Join(ir.Map(p, Step.String), ",") }

const maxPipelineNesting = 32

// Parse reads MLIR's pipeline text, such as `builtin.module(func.func(cse),inline{max-iterations=2})`. The outer module
// may be left out, and function passes nest by themselves. A line break may stand for a comma, and `//` or `#` starts a
// comment. The user's own passes hide others of their names. The error is a *PipelineError.
func Parse(text string, own ...*Pass) (Pipeline, error) {
	p := &pipelineParser{text: text, own: map[string]*Pass{}}
	for _, script := range own {
		p.own[script.Name] = script
	}
	if err := p.list(nil, true); err != nil {
		return nil, err
	}
	if p.at < len(text) {
		return nil, p.errorAt(p.at, "expected ',' between passes, found %q", text[p.at:p.at+1])
	}
	return p.steps, nil
}

type pipelineParser struct {
	text  string
	at    int
	steps Pipeline
	own   map[string]*Pass
}

func (p *pipelineParser) errorAt(offset int, format string, arguments ...any) error {
	return &PipelineError{offset, fmt.Sprintf(format, arguments...)}
}

// skipSpace reports whether it passed a line break.
func (p *pipelineParser) skipSpace() bool {
	start := p.at
	for {
		rest := strings.TrimLeft(p.text[p.at:], " \t\r\n\uFEFF")
		if p.at = len(p.text) - len(rest); !strings.HasPrefix(rest, "//") && !strings.HasPrefix(rest, "#") {
			return strings.Contains(p.text[start:p.at], "\n")
		}
		p.until("\n")
	}
}

func (p *pipelineParser) until(stops string) string {
	start := p.at
	for p.at < len(p.text) && !strings.ContainsRune(stops, rune(p.text[p.at])) {
		p.at++
	}
	return p.text[start:p.at]
}

func (p *pipelineParser) accept(c byte) bool {
	if p.at == len(p.text) || p.text[p.at] != c {
		return false
	}
	p.at++
	return true
}

func (p *pipelineParser) list(nest []Anchor, outermost bool) error {
	for p.skipSpace(); p.at < len(p.text) && p.text[p.at] != ')'; p.skipSpace() {
		if err := p.item(nest, outermost); err != nil {
			return err
		}
		if newLine := p.skipSpace(); !p.accept(',') && !newLine {
			break
		}
	}
	return nil
}

func (p *pipelineParser) item(nest []Anchor, outermost bool) error {
	start := p.at
	name := p.until(" \t\r\n,(){}#")
	if name == "" {
		return p.errorAt(start, "expected the name of a pass")
	}
	if p.accept('(') {
		if len(nest) > maxPipelineNesting {
			return p.errorAt(start, "the pipeline is nested more than %d levels deep, which is the limit", maxPipelineNesting)
		}
		if !outermost || Anchor(name) != Module && Anchor(name) != Any {
			nest = append(slices.Clip(nest), Anchor(name))
		}
		if err := p.list(nest, false); err != nil || p.accept(')') {
			return err
		}
		return p.errorAt(p.at, "expected ')' to close %s(", name)
	}
	if named, found := pipelines[name]; found && p.own[name] == nil {
		inner := &pipelineParser{text: named.Text}
		if err := inner.list(nest, false); err != nil {
			return p.errorAt(start, "in %s: %s", name, err)
		}
		p.steps = append(p.steps, inner.steps...)
		return p.options(Step{Pass: &Pass{Name: name}})
	}
	return p.pass(name, start, nest)
}

func (p *pipelineParser) pass(name string, start int, nest []Anchor) error {
	step := Step{Pass: cmp.Or(p.own[name], passes[name]), Options: map[string]string{}, Nest: nest}
	if step.Pass == nil {
		known := slices.AppendSeq(slices.Collect(maps.Keys(passes)), maps.Keys(pipelines))
		known = slices.AppendSeq(known, maps.Keys(p.own))
		return p.errorAt(start, "unknown pass %q%s", name, spelling.Suggest(name, known))
	}
	inside := Module
	if len(nest) > 0 {
		inside = nest[len(nest)-1]
	}
	switch on := step.Pass.On; {
	case on == Any || on == inside:
	case inside == Module:
		step.Nest = append(slices.Clip(nest), on)
	case inside == Any:
		step.Nest = append(slices.Clone(nest[:len(nest)-1]), on)
	default:
		return p.errorAt(start, "%s runs on %s, so it cannot be nested in %s", name, on, inside)
	}
	p.steps = append(p.steps, step)
	return p.options(step)
}

func (p *pipelineParser) options(step Step) error {
	if !p.accept('{') {
		return nil
	}
	for p.skipSpace(); !p.accept('}'); p.skipSpace() {
		start := p.at
		if start == len(p.text) {
			return p.errorAt(start, "expected '}' to close the options of %s", step.Pass.Name)
		}
		name, value := p.until(" \t\r\n=}"), "true"
		if p.accept('=') {
			var err error
			if value, err = p.optionValue(); err != nil {
				return err
			}
		}
		option := step.Pass.option(name)
		if option == nil {
			names := ir.Map(step.Pass.Options, func(o Option) string { return o.Name })
			return p.errorAt(start, "%s has no option %q%s", step.Pass.Name, name, spelling.Suggest(name, names))
		}
		if wanted := option.wants(value); wanted != "" {
			return p.errorAt(start, "the option %s takes %s, not %q", name, wanted, value)
		}
		if earlier := step.Options[name]; earlier != "" && option.Kind == ListOption {
			value = earlier + "," + value
		}
		if _, ok := spell(value); !ok {
			return p.errorAt(start, "the values of %s mix quotes and braces that do not pair up", name)
		}
		step.Options[name] = value
	}
	return nil
}

// optionValue reads up to a space or the closing brace. Braces or quotes around a value let it hold those.
func (p *pipelineParser) optionValue() (string, error) {
	start, depth := p.at, 0
	for ; p.at < len(p.text) && (depth > 0 || !strings.ContainsRune(" \t\r\n}", rune(p.text[p.at]))); p.at++ {
		switch c := p.text[p.at]; c {
		case '{':
			depth++
		case '}':
			depth--
		case '"', '\'':
			length := strings.IndexByte(p.text[p.at+1:], c)
			if length < 0 {
				return "", p.errorAt(p.at, "this quote is never closed")
			}
			p.at += 1 + length
		}
	}
	value := p.text[start:p.at]
	if len(value) >= 2 && slices.Contains([]string{"{}", `""`, "''"}, value[:1]+value[len(value)-1:]) {
		return value[1 : len(value)-1], nil
	}
	return value, nil
}

// wants says what the option takes if value is not that, and returns "" otherwise.
func (o *Option) wants(value string) string {
	if _, err := strconv.ParseBool(value); err != nil && o.Kind == BoolOption {
		return "true or false"
	}
	if _, err := strconv.ParseInt(value, 10, 64); err != nil && o.Kind == IntOption {
		return "an integer"
	}
	if _, err := strconv.ParseFloat(value, 64); err != nil && o.Kind == FloatOption {
		return "a number"
	}
	return ""
}
