package lite

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
	"github.com/passlens/passlens/core/rewrite"
)

func TestRulesSayWhyTheyDecline(t *testing.T) {
	const text = `!T = tensor<2xf32>
func.func @main(%x: !T, %y: !T, %z: tensor<2xf64>) -> (!T, !T, !T, tensor<2xf64>) {
  %three = arith.constant dense<3.0> : !T
  %0 = "tfl.add"(%x, %y) {fused_activation_function = "NONE"} : (!T, !T) -> !T
  %1 = "tfl.relu"(%0) : (!T) -> !T
  %2 = "tfl.maximum"(%x, %three) : (!T, !T) -> !T
  %3 = "tf.Tanh"(%z) : (tensor<2xf64>) -> tensor<2xf64>
  return %0, %1, %2, %3 : !T, !T, !T, tensor<2xf64>
}`
	program, err := pass.Load(text)
	if err != nil {
		t.Fatal(err)
	}
	pipeline, err := pass.Parse("tfl-legalize-tf,tfl-optimize")
	if err != nil {
		t.Fatal(err)
	}
	var reasons []string
	for _, step := range pipeline {
		trace := rewrite.Trace{OnDecline: func(op *ir.Op, check, reason string) { reasons = append(reasons, op.Name()+", "+check+": "+reason) }}
		if err := step.Run(program, trace); err != nil {
			t.Fatal(err)
		}
	}
	for _, want := range []string{
		"tfl.relu, fuse the activation: operand #0 of tfl.relu has other users",
		"tfl.relu, use relu6: operand #0 of tfl.relu does not come from tfl.minimum",
		"tfl.maximum, use relu: operand #1 of tfl.maximum is not 0",
		"tf.Tanh, use tfl.tanh: the runtime's tfl.tanh takes f32 as operand #0, but not f64",
	} {
		if !slices.Contains(reasons, want) {
			t.Errorf("no rule said %q", want)
		}
	}
}

func TestEveryRuleFitsTheSpecs(t *testing.T) {
	lists := map[string][]rewrite.Pattern{
		"activationRules":      activationRules,
		"arithmeticRules":      arithmeticRules,
		"arrayLegalizations":   arrayLegalizations,
		"batchMatmulRules":     batchMatmulRules,
		"broadcastRules":       broadcastRules,
		"convolutionFusions":   convolutionFusions,
		"denseFusions":         denseFusions,
		"denseReshapeRules":    denseReshapeRules,
		"dilationRules":        dilationRules,
		"directRules":          directRules,
		"earlyReshapeRules":    earlyReshapeRules,
		"einsumRules":          einsumRules,
		"followingLayerRules":  followingLayerRules,
		"functionRules":        functionRules,
		"lastRules":            lastRules,
		"layoutRules":          layoutRules,
		"loweringRules":        loweringRules,
		"matmulRules":          matmulRules,
		"networkLegalizations": networkLegalizations,
		"normalizationRules":   normalizationRules,
		"quantizationMoves":    quantizationMoves,
		"scaleRules":           scaleRules,
		"selectionRules":       selectionRules,
		"simplifications":      simplifications,
		"sliceRules":           sliceRules,
		"unrollRules":          unrollRules,
		"convolutionRules":     convolutionRules(true),
		"rangeRules":           rangeRules(true),
	}
	all := rewrite.Index(slices.Collect(maps.Values(lists))...)
	if err := errors.Join(all.Check(), xlaRules.Check()); err != nil {
		t.Error(err)
	}
	declaration := regexp.MustCompile(`(?m)^(?:var |func |\t)(\w+)(?: +=|\(.*\)) \[\]rewrite\.Pattern ?\{`)
	onlyJoinOthers := []string{"commonPreparations", "secondPreparations"}
	files, _ := filepath.Glob("*.go") // the pattern is valid
	for _, file := range files {
		source, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for _, found := range declaration.FindAllStringSubmatch(string(source), -1) {
			if lists[found[1]] == nil && !slices.Contains(onlyJoinOthers, found[1]) {
				t.Errorf("%s has the list %s, which this test lacks", file, found[1])
			}
		}
	}
}
