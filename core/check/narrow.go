package check

import (
	"errors"
	"math/big"
	"slices"
	"weak"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/tensor"
	"github.com/passlens/passlens/core/tpu"
)

// tracer follows the inputs through a run, to find those that make an op fail or give NaN.
type tracer struct {
	names  []string
	inputs []*tensor.Tensor
	// sources has a bit for each integer input that a tensor depends on, and for each float input from which it may have
	// its negative numbers.
	sources  map[weak.Pointer[tensor.Tensor]]*big.Int
	integers big.Int
	// negative are the sources of ops that made a NaN, and rejected those of the integers on which an op failed.
	negative, rejected big.Int
	failure            error
}

// narrow runs a trial again, and narrows the domains of the inputs that are to blame for its error or NaN. It reports
// whether there was any left to narrow.
func (f *search) narrow(t *trial, domains map[string]domain) bool {
	tr := &tracer{sources: map[weak.Pointer[tensor.Tensor]]*big.Int{}}
	for i, argument := range t.arguments {
		tr.addInput(argumentName(i), argument)
	}
	for name, value := range t.stored {
		if value != nil {
			tr.addInput(storedName(name), value)
		}
	}
	_, err := t.run(f.ctx, f.program.Snapshot, func(options *tpu.Options) {
		f.limit(options)
		options.Observe = tr.observe
	})
	isFloat := func(i int) bool { return tr.inputs[i].Elem.IsFloat() }
	isInteger := func(i int) bool { return tr.integers.Bit(i) == 1 }
	madeNaN := func(i int) bool { return isFloat(i) && tr.negative.Bit(i) == 1 && domains[tr.names[i]].level == 0 }
	wasRejected := func(i int) bool { return isInteger(i) && tr.rejected.Bit(i) == 1 }
	// Where the trail is lost, as between the shards of a program, all inputs of a kind are narrowed.
	return tr.narrowEach(domains, madeNaN) || tr.narrowEach(domains, wasRejected) ||
		err != nil && tr.narrowEach(domains, isInteger) || tr.narrowEach(domains, isFloat)
}

func (tr *tracer) addInput(name string, held *tensor.Tensor) {
	bit := len(tr.names)
	tr.names, tr.inputs = append(tr.names, name), append(tr.inputs, held)
	tr.sources[weak.Make(held)] = new(big.Int).SetBit(new(big.Int), bit, 1)
	if held.Elem.IsInt() && held.Elem != ir.I1 {
		tr.integers.SetBit(&tr.integers, bit, 1)
	}
}

func (tr *tracer) sourcesOf(tensors []*tensor.Tensor) *big.Int {
	all := new(big.Int)
	for _, held := range tensors {
		if sources := tr.sources[weak.Make(held)]; sources != nil {
			all.Or(all, sources)
		}
	}
	return all
}

func (tr *tracer) observe(e tpu.Execution) {
	if e.Err != nil && tr.failure == nil {
		integers := slices.DeleteFunc(slices.Clone(e.Before), func(t *tensor.Tensor) bool { return !t.Elem.IsInt() })
		tr.failure = e.Err
		tr.rejected.Set(tr.sourcesOf(integers))
	}
	written, sources := writtenBy(e), tr.sourcesOf(e.Before)
	if slices.ContainsFunc(written, hasNaN) && !slices.ContainsFunc(e.Before, hasNaN) {
		tr.negative.Or(&tr.negative, tr.sourcesOf(rootOperands(e)))
	}
	for _, held := range written {
		key := weak.Make(held)
		switch {
		case tr.sources[key] != nil:
		case held.HasFloat(func(x float64) bool { return x < 0 }):
			tr.sources[key] = sources
		default:
			tr.sources[key] = new(big.Int).And(sources, &tr.integers)
		}
	}
}

// writtenBy returns the results of an op, and the new values of the variables that it changed.
func writtenBy(e tpu.Execution) []*tensor.Tensor {
	written := slices.Clone(e.Results)
	for i, input := range e.Inputs {
		if input.Content() != e.Before[i] {
			written = append(written, input.Content())
		}
	}
	return written
}

// rootOperands returns those of which an op may take a root or a logarithm. For an optimizer, that is its state: the
// variables after the first.
func rootOperands(e tpu.Execution) []*tensor.Tensor {
	variables := slices.IndexFunc(e.Inputs, func(t *tensor.Tensor) bool { return t.Variable == nil })
	if variables > 1 {
		return e.Before[1:variables]
	}
	return e.Before
}

func (tr *tracer) narrowEach(domains map[string]domain, chosen func(i int) bool) (narrowed bool) {
	index, _ := errors.AsType[tensor.IndexError](tr.failure)
	for i, name := range tr.names {
		if !chosen(i) {
			continue
		}
		d, isFloat := domains[name], tr.inputs[i].Elem.IsFloat()
		isTighter := index.Size > 0 && (d.size == 0 || index.Size < d.size)
		switch {
		case !isFloat && isTighter && d.level <= positive:
			d = domain{positive, index.Size}
		case isFloat && d.level+1 < len(floatRanges), !isFloat && d.level+1 < len(intRanges):
			d.level++
		default:
			continue
		}
		domains[name], narrowed = d, true
	}
	return narrowed
}
