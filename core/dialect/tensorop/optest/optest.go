// Package optest helps to test the specs of ops on tensors.
package optest

import (
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/syntax"
	"github.com/passlens/passlens/core/tensor"
	"github.com/passlens/passlens/core/verify"
)

// Recording parses a file of compressed MLIR, and returns the body of its module.
func Recording(t *testing.T, path string) *ir.Block {
	t.Helper()
	file, err := os.Open(path)
	check(t, err)
	defer func() { check(t, file.Close()) }()
	reader, err := gzip.NewReader(file)
	check(t, err)
	text, err := io.ReadAll(reader)
	check(t, err)
	program, err := syntax.Parse(string(text))
	check(t, err)
	return program.Root().Body()
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Run evaluates an op.
func Run(op *ir.Op, inputs []*tensor.Tensor) ([]*tensor.Tensor, error) {
	call := opspec.Call{Op: op, Out: make([]opspec.Value, op.NumResults()), Settings: &opspec.Settings{}}
	call.MaxElements = 1 << 20
	call.In = ir.Map(inputs, func(t *tensor.Tensor) opspec.Value { return opspec.Value{Object: t} })
	if err := opspec.Of(op).Eval(&call); err != nil {
		return nil, err
	}
	return ir.Map(call.Out, func(v opspec.Value) *tensor.Tensor { return v.Object.(*tensor.Tensor) }), nil
}

// Op parses an op from a line such as `tf.Fill([2] : 1xi32; f32) {attributes} -> 2xf32`. Types stand without
// "tensor<>", and an operand with elements is a constant.
func Op(t *testing.T, line string) *ir.Op {
	t.Helper()
	name, rest, _ := strings.Cut(line, "(")
	operands, rest, _ := strings.Cut(rest, ")")
	attrs, results, _ := strings.Cut(rest, "-> ")
	var text strings.Builder
	var names, types []string
	for i, operand := range list(operands) {
		elements, shape, isConstant := strings.Cut(operand, " : ")
		if isConstant {
			const constant = "%%%d = \"tf.Const\"() {value = dense<%s> : %s} : () -> %[3]s\n"
			fmt.Fprintf(&text, constant, i, elements, tensorType(shape))
		} else {
			shape = operand
			fmt.Fprintf(&text, "%%%d = \"test.input\"() : () -> %s\n", i, tensorType(shape))
		}
		names = append(names, fmt.Sprint("%", i))
		types = append(types, tensorType(shape))
	}
	fmt.Fprintf(&text, "%q(%s) %s : (%s) -> (%s)", name, strings.Join(names, ", "), attrs,
		strings.Join(types, ", "), strings.Join(ir.Map(list(results), tensorType), ", "))
	program, err := syntax.Parse(text.String())
	check(t, err)
	return program.Root().Body().Last()
}

func list(text string) []string {
	return ir.Map(strings.FieldsFunc(text, func(r rune) bool { return r == ';' }), strings.TrimSpace)
}

func tensorType(shape string) string { return "tensor<" + shape + ">" }

// Folds checks that the op in each line folds to the elements after its " = ".
func Folds(t *testing.T, lines ...string) {
	t.Helper()
	for _, line := range lines {
		at := strings.LastIndex(line, " = ")
		op := Op(t, line[:at])
		want, err := syntax.ParseAttr(fmt.Sprintf("dense<%s> : %s", line[at+len(" = "):], op.Result(0).Type()))
		check(t, err)
		if folded, err := opspec.Fold(op); len(folded) == 0 || folded[0].Attr != want {
			t.Errorf("%s: got %v and the error %v", line, folded, err)
		}
	}
}

// Verifies checks that the op in each line is refused with the words after its " ! ", or without those is valid.
func Verifies(t *testing.T, lines ...string) {
	t.Helper()
	for _, line := range lines {
		text, want, isWrong := strings.Cut(line, " ! ")
		err := verify.Op(Op(t, text).Parent())
		if isWrong != (err != nil) || isWrong && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got the error %v", line, err)
		}
	}
}
