package tpu

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"runtime"
	"strings"
	"testing"

	"github.com/passlens/passlens/core/interp"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/tensor"
)

const reuseHeader = `!T = tensor<4096xf32>
!R = tensor<!tf_type.resource<!T>>
!L = tensor<!tf_type.variant<!T>>
func.func private @twice(%x: !T) -> (!T, !T) {
  %y = "tf.AddV2"(%x, %x) : (!T, !T) -> !T
  return %y, %x : !T, !T
}
func.func private @goesOn(%i: I, %x: !T) -> B {
  %wasted = "tf.Mul"(%x, %x) : (!T, !T) -> !T
  %more = "tf.Sub"(%wasted, %wasted) : (!T, !T) -> !T
  %end = "tf.Const"() {value = dense<3> : I} : () -> I
  %less = "tf.Less"(%i, %end) : (I, I) -> B
  return %less : B
}
func.func private @turn(%i: I, %x: !T) -> (I, !T) {
  %one = "tf.Const"() {value = dense<1> : I} : () -> I
  %next = "tf.AddV2"(%i, %one) : (I, I) -> I
  %y = "tf.Neg"(%x) : (!T) -> !T
  return %next, %y : I, !T
}
func.func @main(%v0: !T, %v1: !T, %variable: !R) -> (!T, !T, !T) {
  %zero = "tf.Const"() {value = dense<0> : I} : () -> I
  %flat = "tf.Const"() {value = dense<4096> : tensor<1xi32>} : () -> tensor<1xi32>
`

// statements define $v from the earlier values $a and $b. They compute, show the same storage, or keep a tensor
// somewhere.
var statements = []string{
	`$v = "tf.AddV2"($a, $b) : (!T, !T) -> !T`,
	`$v = "tf.Sub"($a, $b) : (!T, !T) -> !T`,
	`$v = "tf.Tanh"($a) : (!T) -> !T`,
	`$v = "tf.RandomUniform"(%flat) : (tensor<1xi32>) -> !T`,
	`$v = "tf.Identity"($a) : (!T) -> !T`,
	`$v = "tf.Reshape"($a, %flat) : (!T, tensor<1xi32>) -> !T`,
	`$v = "tf.ReadVariableOp"(%variable) : (!R) -> !T
	"tf.AssignVariableOp"(%variable, $a) : (!R, !T) -> ()`,
	`$v, $v_same = func.call @twice($a) : (!T) -> (!T, !T)`,
	`$v_twice, $v = func.call @twice($a) : (!T) -> (!T, !T)`,
	`$v_turns, $v = "tf.While"(%zero, $a) {cond = @goesOn, body = @turn, is_stateless = true} : (I, !T) -> (I, !T)`,
	`$v_empty = "tf.EmptyTensorList"(%flat, %zero) : (tensor<1xi32>, I) -> !L
	$v_list = "tf.TensorListPushBack"($v_empty, $a) : (!L, !T) -> !L
	$v_other = "tf.Neg"($b) : (!T) -> !T
	$v_rest, $v = "tf.TensorListPopBack"($v_list, %flat) : (!L, tensor<1xi32>) -> (!L, !T)`,
	`$v = tf_executor.graph {
	  $v_sum, $v_first = tf_executor.island wraps "tf.AddV2"($a, $b) : (!T, !T) -> !T
	  $v_same, $v_second = tf_executor.island wraps "tf.Identity"($v_sum) : (!T) -> !T
	  $v_less, $v_third = tf_executor.island wraps "tf.Neg"($v_sum) : (!T) -> !T
	  tf_executor.fetch $v_same : !T
	}`,
	`$v_both:2 = tf_device.replicate([$a, $b] as $v_own: !T) {n = 2 : i32} {
	  $v_less = "tf.Neg"($v_own) : (!T) -> !T
	  tf_device.return $v_less : !T
	}
	$v = "tf.Sub"($v_both#0, $v_both#1) : (!T, !T) -> !T`,
}

func randomProgram(random *rand.Rand, statements []string, count int) *ir.Snapshot {
	text := reuseHeader
	for i := 2; i < count; i++ {
		recent := func() string { return fmt.Sprintf("%%v%d", max(0, i-1-random.IntN(3))) }
		names := strings.NewReplacer("$v", fmt.Sprintf("%%v%d", i), "$a", recent(), "$b", recent())
		text += names.Replace(statements[random.IntN(len(statements))]) + "\n"
	}
	text += fmt.Sprintf("return %%v%d, %%v%d, %%v%d : !T, !T, !T\n}", count-1, count-2, random.IntN(count))
	return load(text).Freeze()
}

func contentsOf(tensors ...*tensor.Tensor) []string { return ir.Map(tensors, (*tensor.Tensor).Bytes) }

func outputsOf(report *Report) []string {
	return contentsOf(append(report.Results, report.Variables[2])...)
}

// A run with an observer reuses nothing, and so tells what the others must give.
func TestReuseChangesNoValue(t *testing.T) {
	memo := interp.NewMemo(1 << 20)
	for seed := range uint64(60) {
		program := randomProgram(rand.New(rand.NewPCG(seed/2, 0)), statements, 25+int(seed%2))
		arguments := must(RandomArguments(program, "", 0))
		given := contentsOf(arguments...)
		run := func(options Options) *Report { return must(Run(t.Context(), program, arguments, options)) }
		observed := Options{Observe: func(Execution) {}, Summaries: true, Seed: seed}
		want := run(observed)

		reports := []*Report{run(Options{Summaries: true, Seed: seed}), run(Options{Memo: memo, Seed: seed})}
		run(Options{Seed: seed + 1})
		for i, got := range reports {
			if !reflect.DeepEqual(outputsOf(got), outputsOf(want)) {
				t.Fatalf("seed %d: run %d has other outputs", seed, i)
			}
		}
		if !reflect.DeepEqual(reports[0].Values, want.Values) || !reflect.DeepEqual(contentsOf(arguments...), given) {
			t.Fatalf("seed %d: a value or an argument has changed", seed)
		}
		observed.Pause = &Pause{From: 15, Move: Stay}
		if !reflect.DeepEqual(run(Options{Summaries: true, Seed: seed, Pause: observed.Pause}).Values, run(observed).Values) {
			t.Fatalf("seed %d: a pause shows other values", seed)
		}
		if memo.Age(); memo.Size() > 1<<20 {
			t.Fatalf("the memo has grown to %d bytes", memo.Size())
		}
	}
	if memo.Hits == 0 {
		t.Error("the memo has spared nothing")
	}
}

func TestDeadBuffersAreUsedAgain(t *testing.T) {
	const count, tensorSize = 300, 4 * 4096
	for _, statement := range []string{statements[2], statements[7], statements[11]} {
		program := randomProgram(rand.New(rand.NewPCG(1, 0)), []string{statement}, count)
		arguments := must(RandomArguments(program, "", 0))
		allocated := func(options Options) int64 {
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			must(Run(t.Context(), program, arguments, options))
			runtime.ReadMemStats(&after)
			return int64(after.TotalAlloc - before.TotalAlloc)
		}
		if spared := allocated(Options{Observe: func(Execution) {}}) - allocated(Options{}); spared < count*tensorSize*9/10 {
			t.Errorf("only %d tensors of %d were spared in\n%s", spared/tensorSize, count, statement)
		}
	}
}
