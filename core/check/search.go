package check

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strconv"

	"github.com/passlens/passlens/core/interp"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/tensor"
	"github.com/passlens/passlens/core/tpu"
)

const (
	// A function of more ops than this, or of more turns, only gets the first few recipes.
	largeFunction, longRun = 5000, 250_000
	// longRunOfXLA is longer, since most of its turns stand for the flops of kernels.
	longRunOfXLA = 50_000_000
	fewRecipes   = 3
	// furtherSeeds are tried while some ops have not been reached.
	furtherSeeds = 16
	// shortLoop is the most turns that made-up inputs may give a loop of XLA's, if any keep to that.
	shortLoop = 2000
)

// search looks for inputs on which a function runs.
type search struct {
	*checker
	program    *program
	subject    *subject
	fn         *ir.Op
	isXLA      bool
	parameters []tpu.Parameter
	// maxIterations holds while inputs are made up. Later steps may have more loops.
	maxIterations int
	// domains are what earlier trials have learned, by the input's name.
	domains map[string]domain
	// elements counts those that the trials hold.
	elements int64
}

// findTrials returns at least one trial, each with its run of the program, or else an error.
func (c *checker) findTrials(s *subject, program *program) ([]*trial, error) {
	convention := s.conventions[program.Snapshot]
	f := &search{checker: c, program: program, subject: s, fn: program.function(convention.Function())}
	f.parameters = convention.ParametersOf(f.fn)
	f.isXLA = tpu.IsXLA(program.root)
	if c.Sim.MaxIterations == 0 && f.isXLA {
		// Made-up integers often keep a loop from ending, so inputs on which all loops are short are looked for first.
		f.maxIterations = shortLoop
		trials, err := f.trials()
		if err == nil || !errors.Is(err, interp.ErrEndless) {
			return trials, err
		}
	}
	f.maxIterations = c.Sim.MaxIterations
	return f.trials()
}

func (f *search) trials() (trials []*trial, err error) {
	c, s, program := f.checker, f.subject, f.program
	f.domains, f.elements = map[string]domain{}, 0
	if s.isEntry && c.Given != nil {
		t := f.newTrial(recipes[0], nil)
		t.arguments = c.Given
		t.good, err = t.run(c.ctx, program.Snapshot, nil)
		if err == nil {
			trials = append(trials, t)
		}
		if c.OnlyGiven {
			return trials, err
		}
	}
	unreached := map[ir.ID]bool{}
	for _, symbol := range program.code(f.fn) {
		for node := range symbol.Walk() {
			if !isContainer(node) {
				unreached[node.ID] = true
			}
		}
	}
	basic, further := recipes, furtherSeeds
	if len(unreached) > largeFunction {
		basic, further = recipes[:fewRecipes], 0
	}
	var failure error
	for i := 0; i < len(basic) || i < len(basic)+further && len(unreached) > 0; i++ {
		r := recipes[0]
		r.seed = uint64(i)
		if i < len(basic) {
			r = basic[i]
		}
		t, err := f.find(r)
		if err != nil && !errors.As(err, new(*ir.Error)) {
			return nil, err
		}
		if errors.As(err, new(tensor.Unsupported)) && len(trials) == 0 {
			return nil, err
		}
		if err != nil {
			failure, further = cmp.Or(failure, err), 0
			continue
		}
		left := len(unreached)
		maps.DeleteFunc(unreached, func(id ir.ID, _ bool) bool { return t.good.report.Reached[id] })
		if i < len(basic) || len(unreached) < left {
			trials = append(trials, t)
			f.count(t)
		}
		turns := t.good.report.Turns
		isLong := t.good.report.Sequential && turns > longRun || f.isXLA && turns > longRunOfXLA
		if !f.wantsMore(t) || isLong && len(trials) >= fewRecipes {
			break
		}
	}
	if len(trials) == 0 {
		return nil, failure
	}
	return trials, nil
}

func (f *search) limit(options *tpu.Options) { options.MaxIterations = f.maxIterations }

func (f *search) maxElements() int64 { return cmp.Or(f.Sim.MaxElements, interp.DefaultMaxElements) }

func (f *search) count(t *trial) {
	for _, argument := range t.arguments {
		f.elements += argument.Stored()
	}
}

// wantsMore reports whether another trial could differ from t, and would fit in memory with its outputs.
func (f *search) wantsMore(t *trial) bool {
	hasInputs := len(t.arguments)+len(t.stored) > 0
	return hasInputs && 4*f.elements < f.maxElements()
}

// find tries a recipe with one choice of shapes after another.
func (f *search) find(r recipe) (*trial, error) {
	r.seed += f.Sim.Seed << 8
	t, err := f.repair(r)
	isOpen := func(p tpu.Parameter) bool { return p.Type.IsShaped() && !p.Type.IsStatic() }
	if !slices.ContainsFunc(f.parameters, isOpen) {
		return t, err
	}
	for _, r.shapes = range otherShapes {
		if !errors.As(err, new(*ir.Error)) || errors.As(err, new(tensor.Unsupported)) {
			break
		}
		if other, otherErr := f.repair(r); otherErr == nil {
			return other, nil
		}
	}
	return t, err
}

// repair narrows the inputs until the program runs and gives no NaN. If NaN stays, it returns the widest inputs that ran.
func (f *search) repair(r recipe) (widest *trial, firstErr error) {
	domains := maps.Clone(f.domains)
	for {
		t := f.newTrial(r, domains)
		if err := f.drawArguments(t, r, domains); err != nil {
			return nil, err
		}
		var err error
		t.good, err = t.run(f.ctx, f.program.Snapshot, f.limit)
		switch {
		case err == nil && !t.good.hasNaN():
			if !t.extreme {
				f.domains = domains
			}
			return t, nil
		case err == nil:
			widest = cmp.Or(widest, t)
		case !errors.As(err, new(*ir.Error)):
			return nil, err
		}
		firstErr = cmp.Or(firstErr, err)
		if errors.As(err, new(tensor.Unsupported)) || !f.narrow(t, domains) {
			break
		}
	}
	if widest != nil {
		return widest, nil
	}
	return nil, firstErr
}

// newTrial returns a trial without arguments. Its named variables are drawn when the program first asks for them.
func (f *search) newTrial(r recipe, domains map[string]domain) *trial {
	t := &trial{options: f.Sim, extreme: r.scale > 1, stored: map[string]*tensor.Tensor{}, excused: map[ir.ID]bool{}}
	t.conventions = f.subject.conventions
	domains = maps.Clone(domains)
	t.options.Stored = func(name string, of *ir.Type) *tensor.Tensor {
		if t.stored[name] == nil && of.HasRank() {
			// A variable that cannot be made up stays empty, and reading it is an error of the run.
			t.stored[name], _ = r.draw(storedName(name), of, domains[storedName(name)], f.maxElements())
		}
		return t.stored[name]
	}
	return t
}

func (f *search) drawArguments(t *trial, r recipe, domains map[string]domain) error {
	budget := f.maxElements()
	for i, p := range f.parameters {
		argument, err := r.draw(argumentName(i), p.Type, domains[argumentName(i)], budget)
		if err != nil {
			return f.fn.Errorf("as argument %d %v", i, err)
		}
		budget -= argument.Stored()
		t.arguments = append(t.arguments, argument)
	}
	return nil
}

func argumentName(i int) string { return strconv.Itoa(i) }

func storedName(name string) string { return "@" + name }
