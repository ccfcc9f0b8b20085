package main

import (
	"encoding/hex"
	"fmt"
	"math/rand/v2"
	"strings"
)

// shape is a kind of input that is large in one way.
type shape struct {
	name string
	// size is the smaller of the two that are measured.
	size  int
	write func(d *draft, size int)
}

var shapes = []shape{
	{"operands", 10_000, func(d *draft, n int) { d.main(func() { d.sum(n, func(int) int { return 0 }) }) }},
	{"chain", 10_000, func(d *draft, n int) { d.chain(n, "tf.Sigmoid", -1) }},
	{"folds", 10_000, func(d *draft, n int) { d.chain(n, "tf.Neg", -1) }},
	{"users", 10_000, func(d *draft, n int) { d.fan(n, 0) }},
	{"functions", 10_000, writeFunctions},
	{"blocks", 10_000, func(d *draft, n int) { d.blocks(n, false) }},
	{"diamonds", 10_000, func(d *draft, n int) { d.blocks(n, true) }},
	{"nest", 24, writeNest},
	{"constant", 1_000_000, writeConstant},
	{"log", 200, func(d *draft, n int) { d.log(n, 100) }},
	{"widelog", 10, func(d *draft, n int) { d.log(n, 2000) }},
	{"twins", 10_000, writeTwins},
	{"variables", 3000, writeVariables},
	{"ifs", 10_000, writeIfs},
	{"calls", 5000, writeCalls},
}

// draft is a text in which $T is the type of most values.
type draft struct {
	strings.Builder
	// indent is for a log, whose reader goes by it.
	indent string
}

func (s shape) text(size int) string {
	var d draft
	s.write(&d, size)
	return strings.ReplaceAll(d.String(), "$T", "tensor<8xf32>")
}

func (d *draft) line(format string, arguments ...any) {
	fmt.Fprintf(d, d.indent+format+"\n", arguments...)
}

// main has a body that goes from %v0 to %end.
func (d *draft) main(body func()) {
	d.line("func.func @main(%%v0: $T, %%c: i1, %%p: tensor<i1>) -> $T {")
	d.indent = "  "
	body()
	d.line("return %%end : $T")
	d.indent = ""
	d.line("}")
}

func (d *draft) unary(op string, result, operand int, attrs string) {
	d.line("%%v%d = %q(%%v%d) {%s} : ($T) -> $T", result, op, operand, attrs)
}

func (d *draft) sum(count int, operand func(i int) int) {
	names := make([]string, count)
	for i := range names {
		names[i] = fmt.Sprintf("%%v%d", operand(i))
	}
	d.line(`%%end = "tf.AddN"(%s) : (%s$T) -> $T`, strings.Join(names, ", "), strings.Repeat("$T, ", count-1))
}

func (d *draft) endWith(value int) { d.line(`%%end = "tf.Abs"(%%v%d) : ($T) -> $T`, value) }

func (d *draft) chain(length int, op string, marked int) {
	d.main(func() {
		for i := range length {
			attrs := ""
			if i == marked {
				attrs = "marked"
			}
			d.unary(op, i+1, i, attrs)
		}
		d.endWith(length)
	})
}

// fan has many users of one value, of which some differ from the rest if every is not 0.
func (d *draft) fan(users, every int) {
	d.main(func() {
		for i := range users {
			op := "tf.Sigmoid"
			if every > 0 && i%every == 0 {
				op = "tf.Log"
			}
			d.unary(op, i+1, 0, "")
		}
		d.sum(users, func(i int) int { return i + 1 })
	})
}

func (d *draft) blocks(count int, leaveEarly bool) {
	d.main(func() {
		for i := range count {
			d.unary("tf.Sigmoid", 2*i+1, 2*i, "")
			if leaveEarly {
				d.line("cf.cond_br %%c, ^b%d(%%v%d : $T), ^exit(%%v%d : $T)", i, 2*i+1, 2*i)
			} else {
				d.line("cf.br ^b%d(%%v%d : $T)", i, 2*i+1)
			}
			d.line("^b%d(%%v%d: $T):", i, 2*i+2)
		}
		d.line("cf.br ^exit(%%v%d : $T)\n^exit(%%end: $T):", 2*count)
	})
}

func (d *draft) banner(pass int) { d.line("// -----// IR Dump After P%d (p%[1]d) //----- //", pass) }

func (d *draft) log(passes, ops int) {
	for pass := range passes {
		d.banner(pass)
		d.chain(ops, "tf.Sigmoid", pass%ops)
	}
}

func writeTwins(d *draft, users int) {
	for pass := range 2 {
		d.banner(pass)
		d.fan(users, 5*pass)
	}
}

func writeFunctions(d *draft, count int) {
	for i := range count {
		d.line("func.func private @layer%d(%%v0: $T) -> $T {", i)
		d.unary("tf.Sigmoid", 1, 0, "")
		d.line("return %%v1 : $T\n}")
	}
	d.main(func() {
		for i := range count {
			d.line("%%v%d = call @layer%d(%%v%[2]d) : ($T) -> $T", i+1, i)
		}
		d.endWith(count)
	})
}

func writeCalls(d *draft, count int) {
	d.line("func.func private @maybe(%%v0: $T, %%c: i1) -> $T {\ncf.cond_br %%c, ^yes, ^no\n^yes:")
	d.unary("tf.Sigmoid", 1, 0, "")
	d.line("return %%v1 : $T\n^no:\nreturn %%v0 : $T\n}")
	d.main(func() {
		for i := range count {
			d.line("%%v%d = call @maybe(%%v%d, %%c) : ($T, i1) -> $T", i+1, i)
		}
		d.endWith(count)
	})
}

func writeIfs(d *draft, count int) {
	d.main(func() {
		for i := range count {
			d.line("%%v%d = scf.if %%c -> $T {", 2*i+2)
			d.unary("tf.Sigmoid", 2*i+1, 2*i, "")
			d.line("scf.yield %%v%d : $T\n} else {\nscf.yield %%v%d : $T\n}", 2*i+1, 2*i)
		}
		d.endWith(2 * count)
	})
}

func writeNest(d *draft, depth int) {
	const yield = `"tf.Yield"(%%v%d) : ($T) -> ()`
	d.main(func() {
		for level := range depth {
			d.line(`%%v%d = "tf.IfRegion"(%%p) <{is_stateless = true}> ({`, level+1)
		}
		d.unary("tf.Sigmoid", depth+1, 0, "")
		for level := depth; level > 0; level-- {
			d.line(yield+"}, {"+yield+"}) : (tensor<i1>) -> $T", level+1, 0)
		}
		d.endWith(1)
	})
}

func writeConstant(d *draft, elements int) {
	raw := make([]byte, 4*elements)
	_, _ = rand.NewChaCha8([32]byte{}).Read(raw) // it never fails
	t := fmt.Sprintf("tensor<%dxi32>", elements)
	d.line("func.func @main() -> %s {", t)
	d.line(`%%0 = "tf.Const"() <{value = dense<"0x%s"> : %s}> : () -> %[2]s`, hex.EncodeToString(raw), t)
	d.line("return %%0 : %s\n}", t)
}

func writeVariables(d *draft, count int) {
	const (
		handle = "tensor<!tf_type.resource<$T>>"
		device = "/job:worker/replica:0/task:0/device:"
		member = `_tpu_replicate = "step"`
	)
	d.line(`module attributes {tf.devices = {"%sCPU:0", "%[1]sTPU:0", "%[1]sTPU_SYSTEM:0"},`, device)
	d.line("tf.versions = {producer = 2129 : i32}} {\nfunc.func @main(%%unused: $T")
	for i := range count {
		d.line(", %%h%d: %s", i, handle)
	}
	d.line(") {\ntf_executor.graph {\n%%done = tf_executor.island {")
	d.line(`"tf.TPUReplicateMetadata"() {%s, num_replicas = 1, topology = "", device_assignment = []} : () -> ()`, member)
	for i := range count {
		d.line(`%%v%d = "tf.ReadVariableOp"(%%h%d) {%s} : (%s) -> $T`, 2*i, i, member, handle)
		d.unary("tf.Sigmoid", 2*i+1, 2*i, member)
		d.line(`"tf.AssignVariableOp"(%%h%d, %%v%d) {%s} : (%s, $T) -> ()`, i, 2*i+1, member, handle)
	}
	d.line("tf_executor.yield\n}\ntf_executor.fetch %%done : !tf_executor.control\n}\nreturn\n}\n}")
}
