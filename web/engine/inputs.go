package engine

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/tensor"
	"github.com/passlens/passlens/core/tensor/literal"
	"github.com/passlens/passlens/core/tpu"
	"github.com/passlens/passlens/web/protocol"
)

// maxShownElements bounds the arguments that are made only to be shown.
const maxShownElements = 1 << 18

func (e *Engine) arguments(snapshot *ir.Snapshot, request protocol.RunRequest) ([]*tensor.Tensor, error) {
	return request.Arguments(snapshot, request.Function, e.document.Arguments)
}

type conventionKey struct {
	step     *ir.Snapshot
	function string
}

// conventionAt says how a step's function is called, and for which step its arguments are made.
func (e *Engine) conventionAt(step int, function string) tpu.Convention {
	snapshot := e.step(step).After
	if !tpu.MayBeLowered(snapshot) {
		return tpu.Convention{Origin: snapshot}
	}
	return e.conventions.get(conventionKey{snapshot, function}, func() tpu.Convention {
		return tpu.ConventionAt(e.run(), step, snapshot, function)
	})
}

// listInputs gives the values of the arguments only if they are small enough to be made at once.
func (e *Engine) listInputs(request protocol.RunRequest) (protocol.Inputs, error) {
	snapshot := e.conventionAt(request.Step, request.Function).Origin
	inputs := protocol.Inputs{
		Chips: ir.Map(tpu.Chips, func(chip *tpu.Chip) string { return chip.Name }),
		Own:   request.Own(snapshot, request.Function, e.document.Arguments) != nil,
	}
	root := e.step(request.Step).After.Thaw().Root()
	inputs.Entry, inputs.Quantized = tpu.EntryName(root), tpu.IsQuantized(e.step(request.Step).After)
	for _, fn := range tpu.Functions(root) {
		if fn.Body() != nil {
			inputs.Functions = append(inputs.Functions, ir.SymbolName(fn))
		}
	}
	parameters, err := tpu.Parameters(snapshot, request.Function)
	elements := int64(0)
	for _, parameter := range parameters {
		elements += max(0, parameter.Type.NumElements())
	}
	var arguments []*tensor.Tensor
	if elements <= maxShownElements {
		arguments, err = e.arguments(snapshot, request)
	}
	inputs.Fault = faultOf(err)
	for i, parameter := range parameters {
		row := protocol.Tensor{Type: parameter.Type.String(), Cut: true}
		if arguments != nil {
			row = tensorRow("", arguments[i])
		}
		row.Name = strconv.Itoa(i) + " " + parameter.Name
		if parameter.Variable {
			row.Name += " (variable)"
		}
		if _, given := request.Given[i]; given {
			row.Name += " (yours)"
		}
		inputs.Arguments = append(inputs.Arguments, row)
	}
	return inputs, nil
}

func (e *Engine) readTensor(file protocol.TensorFile) (map[int]string, error) {
	snapshot := e.conventionAt(file.Step, file.Function).Origin
	isObject := bytes.HasPrefix(bytes.TrimLeft(file.Data, "\ufeff \t\r\n"), []byte("{"))
	if isObject || file.Index < 0 {
		return readArguments(snapshot, file)
	}
	parameters, err := tpu.Parameters(snapshot, file.Function)
	if err != nil || file.Index >= len(parameters) {
		return nil, errors.Join(err, fmt.Errorf("there is no argument %d", file.Index))
	}
	parse := literal.ParseJSON
	if literal.IsNPY(file.Data) {
		parse = literal.ParseNPY
	}
	parsed, err := parse(parameters[file.Index].Type, file.Data)
	if err != nil {
		return nil, err
	}
	return map[int]string{file.Index: string(literal.JSON(parsed))}, nil
}

func readArguments(snapshot *ir.Snapshot, file protocol.TensorFile) (map[int]string, error) {
	arguments, err := tpu.ParseArguments(snapshot, file.Function, file.Data)
	return asGiven(arguments), err
}

func asGiven(arguments []*tensor.Tensor) map[int]string {
	texts := map[int]string{}
	for i, argument := range arguments {
		texts[i] = string(literal.JSON(argument))
	}
	return texts
}
