package check

import (
	"strings"
	"testing"
)

const reducer = `
sum {
  a = f32[] parameter(0)
  b = f32[] parameter(1)
  ROOT c = f32[] add(a, b)
}
`

const whole = "HloModule m, num_partitions=2" + reducer + `ENTRY main.2 {
  x = f32[4] parameter(0), sharding={devices=[2]<=[2]}
  zero = f32[] constant(0)
  square = f32[4] multiply(x, x)
  total = f32[] reduce(square, zero), dimensions={0}, to_apply=sum
  ROOT t = (f32[], f32[4]) tuple(total, square), sharding={{replicated}, {devices=[2]<=[2]}}
}`

const partitioned = "HloModule m, num_partitions=2" + reducer + `ENTRY main.0_spmd {
  x = f32[2] parameter(0), sharding={devices=[2]<=[2]}
  zero = f32[] constant(0)
  square = f32[2] multiply(x, x)
  own = f32[] reduce(square, zero), dimensions={0}, to_apply=sum
  total = f32[] all-reduce(own), channel_id=1, replica_groups={{0,1}}, use_global_device_ids=true, to_apply=sum
  ROOT t = (f32[], f32[2]) tuple(total, square)
}`

func TestStepsOfXLA(t *testing.T) {
	unsharded := strings.Replace(whole, ", sharding={{replicated}, {devices=[2]<=[2]}}", "", 1)
	withoutSum := strings.Replace(partitioned, "{{0,1}}", "{{0},{1}}", 1)
	elided := strings.Replace(whole, "multiply(x, x)", "constant({...})", 1)
	for name, test := range map[string]struct {
		steps []string
		want  Outcome
		says  string
	}{
		"partitioning":             {[]string{whole, partitioned}, Same, ""},
		"a wrong group":            {[]string{whole, partitioned, withoutSum}, Different, "'hlo.all-reduce'"},
		"results without sharding": {[]string{unsharded, partitioned}, Inconclusive, "how its result 1 is sharded"},
		"an elided constant":       {[]string{whole, elided}, Inconclusive, "--xla_dump_large_constants=true"},
	} {
		verdict := must(Steps(t.Context(), stages(test.steps...), Options{}))
		said := verdict.Reason
		if verdict.Fault != nil {
			said += verdict.Fault.Error()
		}
		for _, skipped := range verdict.Skipped {
			said += skipped.Err.Error()
		}
		if verdict.Outcome != test.want || !strings.Contains(said, test.says) {
			t.Errorf("%s: got %s, %s; want %s, with %q", name, verdict.Outcome, said, test.want, test.says)
		}
	}
}
