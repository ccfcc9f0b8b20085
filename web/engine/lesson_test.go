package engine

import (
	"strings"
	"testing"

	"github.com/passlens/passlens/web/protocol"
)

func TestGrade(t *testing.T) {
	e := opened(t, `func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> {
		%0 = "tf.LeakyRelu"(%x) {alpha = 0.25 : f32} : (tensor<2xf32>) -> tensor<2xf32>
		%dead = "tf.Sin"(%x) : (tensor<2xf32>) -> tensor<2xf32>
		return %0 : tensor<2xf32> }`, "inline{default-pipeline=},cse")
	sine := protocol.Place{At: at(2), Op: find(t, e, 0, "sin")[0]}
	for _, c := range []struct {
		attempt protocol.Attempt
		reason  string
	}{
		{protocol.Attempt{Place: sine, Conditions: map[string]string{"step": "cse", "select": "op:tf.Sin", "lacks": "op:tf.Sin", "check": "same"}}, ""},
		{protocol.Attempt{Place: sine, Conditions: map[string]string{"select": "op:tf.Leaky"}}, "the selected tf.Sin is not"},
		{protocol.Attempt{Conditions: map[string]string{"has": "op:tf.Sin"}}, "not yet as asked"},
		{protocol.Attempt{Conditions: map[string]string{"step": "gone"}}, "no step is named gone"},
		{protocol.Attempt{Answer: " 0.25", Conditions: map[string]string{"value": "alpha", "of": "leaky"}}, ""},
		{protocol.Attempt{Answer: "0.26", Conditions: map[string]string{"value": "alpha", "of": "leaky"}}, "0.26 is not right"},
		{protocol.Attempt{Answer: "0", Conditions: map[string]string{"count": "op:tf.Sin", "at": "last"}}, ""},
		{protocol.Attempt{Answer: "1", Conditions: map[string]string{"result": "0"}}, "no run has given"},
	} {
		refusal := must(t, e, protocol.Grade, c.attempt).Refusal
		if !strings.Contains(refusal, c.reason) || c.reason == "" && refusal != "" {
			t.Errorf("%v: got the refusal %q, want %q", c.attempt.Conditions, refusal, c.reason)
		}
	}
}
