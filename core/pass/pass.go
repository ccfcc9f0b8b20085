// Package pass has the registry of passes, the text of pipelines, and the runner. core/catalog fills the registry.
package pass

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/passlens/passlens/core/analysis"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/rewrite"
)

// Anchor is the name of the op that a pass runs on.
type Anchor string

// A pass on Any runs on whatever op the pipeline nests it in. No pass runs on an op without a body.
const (
	Module Anchor = ir.ModuleName
	Any    Anchor = "any"
)

// Pass is one transformation or check.
type Pass struct {
	// Name is TensorFlow's name for it, and Class the name that TensorFlow's dumps show.
	Name, Class string
	On          Anchor
	// Roots are the names of the ops that it starts from; none means all. For "why not?", it must rewrite each of
	// them or give a reason.
	Roots []string
	// Summary is one line without a full stop. Doc is a few sentences: what it does, and why the pipeline needs it.
	Summary, Doc string
	// Example is a small program that the pass changes, or refuses if it is a check. ExampleOptions go with it.
	Example, ExampleOptions string `json:"-"`
	Options                 []Option
	// Script is the text of a pass that the user wrote.
	Script string `json:"-"`
	// IsStandIn says that running it fetches the whole engine. The page does that unasked only for a program that has
	// ops of its Dialects.
	IsStandIn bool     `json:"-"`
	Dialects  []string `json:",omitempty"`
	// Run changes op and what is inside it. An error should come from [ir.Op.Errorf].
	Run func(c *Context, op *ir.Op) error `json:"-"`
}

// OptionKind says what an option's text must be.
type OptionKind uint8

// The kinds. The members of a list have commas between them.
const (
	StringOption OptionKind = iota
	BoolOption
	IntOption
	FloatOption
	ListOption
)

// Option is a setting of a pass.
type Option struct {
	Name    string
	Kind    OptionKind
	Default string
	Help    string
}

// Named is a pipeline that has a name.
type Named struct {
	Name, Summary string
	// Text is a bare list of passes.
	Text string
}

var (
	passes    = map[string]*Pass{}
	pipelines = map[string]Named{}
)

// Install makes passes and pipelines known by their names. It is for start-up, so a name that is taken is a panic.
func Install(listed []Pass, named []Named) {
	for _, p := range listed {
		claim(p.Name)
		p.Doc = strings.Join(strings.Fields(p.Doc), " ")
		p.Example = strings.TrimSpace(p.Example) + "\n"
		passes[p.Name] = &p
	}
	for _, n := range named {
		claim(n.Name)
		pipelines[n.Name] = n
	}
}

func claim(name string) {
	if passes[name] != nil || pipelines[name].Name != "" {
		panic(name + " is listed twice")
	}
}

// Lookup returns the pass of a name, or nil.
func Lookup(name string) *Pass { return passes[name] }

// All returns the passes by name.
func All() []*Pass { return ir.Map(slices.Sorted(maps.Keys(passes)), Lookup) }

// Pipelines returns the named pipelines by name.
func Pipelines() []Named {
	return ir.Map(slices.Sorted(maps.Keys(pipelines)), func(name string) Named { return pipelines[name] })
}

// ExamplePipeline returns the pipeline that goes with the pass's example.
func (p *Pass) ExamplePipeline() string {
	if p.ExampleOptions == "" {
		return p.Name
	}
	return p.Name + "{" + p.ExampleOptions + "}"
}

func (p *Pass) option(name string) *Option {
	if at := slices.IndexFunc(p.Options, func(o Option) bool { return o.Name == name }); at >= 0 {
		return &p.Options[at]
	}
	return nil
}

// Context is what a running pass has besides its op: its options, and the trace to which it reports its rewrites and
// its reasons for declining.
type Context struct {
	*rewrite.Trace
	step Step
	left error
	said ir.Set[string]
	// indexed has the patterns that the step has put together, by name.
	indexed map[string]*rewrite.Patterns
	// uses has the references in each module that was asked about.
	uses map[*ir.Op]map[string][]analysis.SymbolUse
}

// SymbolUses is [analysis.Symbols.UsesByName] as it was when the step first asked, for a pass that runs on each of many
// functions and adds no reference.
func (c *Context) SymbolUses(module *ir.Op) map[string][]analysis.SymbolUse {
	if c.uses == nil {
		c.uses = map[*ir.Op]map[string][]analysis.SymbolUse{}
	}
	if c.uses[module] == nil {
		c.uses[module] = analysis.SymbolsOf(module).UsesByName()
	}
	return c.uses[module]
}

// Indexed returns the patterns of a name, which list gives once for all the functions that the step runs on.
func (c *Context) Indexed(name string, list func() []rewrite.Pattern) *rewrite.Patterns {
	if c.indexed == nil {
		c.indexed = map[string]*rewrite.Patterns{}
	}
	if c.indexed[name] == nil {
		c.indexed[name] = rewrite.Index(list())
	}
	return c.indexed[name]
}

// RemarkOnce makes a remark unless the step has made the same one already, as about another function.
func (c *Context) RemarkOnce(op *ir.Op, text string) {
	if c.said.Add(text) {
		c.Remark(op, "%s", text)
	}
}

// OtherwiseRoots is [rewrite.Trace.Otherwise] for each of the pass's Roots in op.
func (c *Context) OtherwiseRoots(op *ir.Op, check, reason string) {
	if c.OnOtherwise == nil {
		return
	}
	for _, root := range op.Find(c.step.Pass.Roots...) {
		c.Otherwise(root, check, reason)
	}
}

// String returns the text of an option, which the pass must have declared.
func (c *Context) String(name string) string {
	if value, given := c.step.Options[name]; given {
		return value
	}
	return c.step.Pass.option(name).Default
}

// Samples returns those of the step.
func (c *Context) Samples() []byte { return c.step.Samples }

// Bool returns a BoolOption.
func (c *Context) Bool(name string) bool {
	value, _ := strconv.ParseBool(c.String(name))
	return value
}

// Int returns an IntOption.
func (c *Context) Int(name string) int64 {
	value, _ := strconv.ParseInt(c.String(name), 10, 64)
	return value
}

// Float returns a FloatOption.
func (c *Context) Float(name string) float64 {
	value, _ := strconv.ParseFloat(c.String(name), 64)
	return value
}

// List returns a ListOption.
func (c *Context) List(name string) []string {
	return ir.Map(strings.FieldsFunc(c.String(name), func(r rune) bool { return r == ',' }), strings.TrimSpace)
}
