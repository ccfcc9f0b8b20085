package project

import (
	"fmt"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/tensor"
	"github.com/passlens/passlens/core/tensor/literal"
	"github.com/passlens/passlens/core/tpu"
)

// Own returns those that came with the document, unless the user has chosen random ones, or an edit has left
// a signature that they do not fit.
func (c Choice) Own(snapshot *ir.Snapshot, function string, own []byte) []*tensor.Tensor {
	if c.Seed != 0 || own == nil {
		return nil
	}
	arguments, _ := tpu.ParseArguments(snapshot, function, fmt.Appendf(nil, `{"arguments":%s}`, own))
	return arguments
}

// Arguments returns what a function, or for "" the entry function, is to run on.
// own is the JSON of those that came with the document, or nil.
func (c Choice) Arguments(snapshot *ir.Snapshot, function string, own []byte) ([]*tensor.Tensor, error) {
	parameters, err := tpu.Parameters(snapshot, function)
	arguments := c.Own(snapshot, function, own)
	if arguments == nil {
		arguments, err = tpu.RandomArguments(snapshot, function, c.Seed)
	}
	if err != nil {
		return nil, err
	}
	for i, parameter := range parameters {
		text, given := c.Given[i]
		if !given {
			continue
		}
		arguments[i], err = literal.ParseJSON(parameter.Type, []byte(text))
		if err != nil {
			return nil, fmt.Errorf("argument %d: %w", i, err)
		}
	}
	return arguments, nil
}
