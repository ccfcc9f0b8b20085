package engine

import (
	"fmt"
	"strings"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/tensor"
	"github.com/passlens/passlens/core/tensor/literal"
	"github.com/passlens/passlens/web/protocol"
)

// tensor refuses the request if there is no such tensor.
func (e *Engine) tensor(page protocol.TensorPage) *tensor.Tensor {
	tensors := e.lastRun.outputs
	if page.Input {
		arguments, err := e.arguments(e.conventionAt(page.Step, page.Function).Origin, page.RunRequest)
		if err != nil {
			refuse("%s", err)
		}
		tensors = arguments
	}
	if page.Index < 0 || page.Index >= len(tensors) || tensors[page.Index] == nil {
		refuse("this tensor is not there; run the step again")
	}
	return tensors[page.Index]
}

func (e *Engine) exportTensor(page protocol.TensorPage) (protocol.None, error) {
	e.bytes = append(literal.JSON(e.tensor(page)), '\n')
	return protocol.None{}, nil
}

func (e *Engine) listElements(page protocol.TensorPage) (protocol.Elements, error) {
	const perLine = 8
	t := e.tensor(page)
	if t.Variable != nil {
		t = t.Variable.Value
	}
	if t == nil || t.List != nil || t.Elem == ir.None || t.Stored() < t.Len() {
		refuse("it is no plain tensor, so it can only be exported")
	}
	from := max(0, min(page.From, t.Len()-1))
	var text strings.Builder
	for i := from; i < min(t.Len(), from+protocol.ElementsPerPage); i++ {
		index := tensor.Unravel(i, t.Shape)
		if i == from || index[len(index)-1]%perLine == 0 {
			fmt.Fprintf(&text, "\n%v", index)
		}
		text.WriteString("  " + literal.ElementText(t, i))
	}
	return protocol.Elements{Text: strings.TrimPrefix(text.String(), "\n"), From: from, Count: t.Len()}, nil
}
