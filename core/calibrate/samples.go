package calibrate

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"iter"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
	"github.com/passlens/passlens/core/tensor"
	"github.com/passlens/passlens/core/tensor/literal"
	"github.com/passlens/passlens/core/tpu"
)

// Samples gives the arguments of one run after another, and parses each only when it is due.
type Samples = iter.Seq2[[]*tensor.Tensor, error]

const maxRandom = 1000

func samplesOf(c *pass.Context, snapshot *ir.Snapshot, function string) (Samples, error) {
	if data := c.Samples(); len(data) > 0 {
		return Read(snapshot, function, data)
	}
	count := c.Int("random")
	if count <= 0 || count > maxRandom {
		return nil, fmt.Errorf("it needs samples. Give them with --calibrate FILE, or in the simulator's Quantization "+
			"view; or set the option random to a number from 1 to %d", maxRandom)
	}
	return each(int(count), func(i int) ([]*tensor.Tensor, error) {
		return tpu.RandomArguments(snapshot, function, uint64(i))
	}), nil
}

func each(count int, sample func(int) ([]*tensor.Tensor, error)) Samples {
	return func(yield func([]*tensor.Tensor, error) bool) {
		for i := range count {
			arguments, err := sample(i)
			if err != nil && !errors.As(err, new(*ir.Error)) {
				err = fmt.Errorf("sample %d: %w", i, err)
			}
			if !yield(arguments, err) {
				return
			}
		}
	}
}

// Read takes JSON or a .npy file. The JSON is {"arguments": [...]}, several of those in a list or one after another, or
// {"samples": [...]} with the list of arguments of each. A .npy file holds the one argument, or a stack of them.
func Read(snapshot *ir.Snapshot, function string, data []byte) (Samples, error) {
	parameters, err := tpu.Parameters(snapshot, function)
	if err != nil {
		return nil, err
	}
	if literal.IsNPY(data) {
		return readStack(parameters, data)
	}
	lists, err := argumentLists(bytes.TrimPrefix(data, []byte("\ufeff")))
	if err == nil && len(lists) == 0 {
		err = errors.New("there is none")
	}
	if err != nil {
		return nil, fmt.Errorf(`the samples are not of the form {"arguments": [...]}, a list of those, or a .npy file: %w`, err)
	}
	return each(len(lists), func(i int) ([]*tensor.Tensor, error) {
		return tpu.ParseArguments(snapshot, function, fmt.Appendf(nil, `{"arguments":%s}`, lists[i]))
	}), nil
}

type sampleFile struct {
	Arguments json.RawMessage
	Samples   []json.RawMessage
}

func argumentLists(data []byte) (lists []json.RawMessage, _ error) {
	for decoder := json.NewDecoder(bytes.NewReader(data)); decoder.More(); {
		var text json.RawMessage
		err := decoder.Decode(&text)
		if fault, isLocated := errors.AsType[*json.SyntaxError](err); isLocated {
			return nil, fmt.Errorf("at byte %d: %w", fault.Offset, err)
		}
		if err != nil {
			return nil, err
		}
		if text[0] != '[' {
			text = fmt.Appendf(nil, "[%s]", text)
		}
		var files []sampleFile
		if err := json.Unmarshal(text, &files); err != nil {
			return nil, errors.New("a sample is no object")
		}
		for _, file := range files {
			if file.Arguments != nil {
				lists = append(lists, file.Arguments)
			}
			lists = append(lists, file.Samples...)
		}
	}
	return lists, nil
}

func readStack(parameters []tpu.Parameter, data []byte) (Samples, error) {
	if len(parameters) != 1 {
		return nil, fmt.Errorf("a .npy file holds one argument, but the program takes %d; use JSON", len(parameters))
	}
	want := parameters[0].Type
	stack, err := literal.ParseNPY(ir.Unranked(want.Elem()), data)
	if err != nil {
		return nil, err
	}
	shape := stack.Shape
	switch {
	case want.HasRank() && len(shape) == want.Rank()+1:
		shape = shape[1:]
	case want.HasRank() && len(shape) == want.Rank() && len(shape) > 0:
		batch := max(1, want.Shape()[0]) // of any size, if that is dynamic
		shape = append([]int64{batch}, shape[1:]...)
	}
	size := ir.Product(shape)
	if size == 0 || stack.Len() == 0 || stack.Len()%size != 0 {
		return nil, fmt.Errorf("the .npy file holds %s, which is no stack of %s", stack.Type(), want)
	}
	raw, width := stack.Bytes(), size*int64(want.Elem().ByteWidth())
	return each(int(stack.Len()/size), func(i int) ([]*tensor.Tensor, error) {
		return []*tensor.Tensor{tensor.FromBytes(want.Elem(), shape, raw[int64(i)*width:][:width])}, nil
	}), nil
}

// First returns the first of the samples that [Read] finds.
func First(snapshot *ir.Snapshot, function string, data []byte) (arguments []*tensor.Tensor, err error) {
	samples, err := Read(snapshot, function, data)
	if err != nil {
		return nil, err
	}
	for arguments, err = range samples {
		break
	}
	return arguments, err
}
