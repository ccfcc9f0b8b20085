package graphdef_test

import (
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/passlens/passlens/core/catalog"
	. "github.com/passlens/passlens/core/catalog/graphtest"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/read"
	"github.com/passlens/passlens/core/read/graphdef"
	"github.com/passlens/passlens/core/read/graphdef/proto"
	"github.com/passlens/passlens/core/syntax"
)

func TestMain(m *testing.M) {
	catalog.Install()
	os.Exit(m.Run())
}

func fileOf(text string) read.File { return read.File{Name: "graph.pbtxt", Text: text} }

func exported(t *testing.T, program *ir.Program, asText bool) read.File {
	t.Helper()
	return read.File{Name: "graph.pb", Text: string(Must(graphdef.Export(program, asText))(t))}
}

func TestGraphsRunToTensorFlowsResults(t *testing.T) {
	for name, c := range Cases(t) {
		t.Run(name, func(t *testing.T) {
			file, ends := Unpack(t, name)[0], read.Ends{Fetches: c.Fetches}
			c.Check(t, Must(Load(ends, file))(t))
			whole := Must(Load(read.Ends{}, file))(t)
			c.Check(t, Must(Load(ends, exported(t, whole, true)))(t))
			program := Must(Load(ends, file))(t)
			if !strings.Contains(name, "_v1") {
				Transform(t, program, "tf-freeze-model,tf-functional-control-flow-to-regions,inline")
				c.Check(t, program)
			}
			c.Check(t, Must(Load(ends, exported(t, program, false)))(t))
		})
	}
}

func TestWithoutEndsTheUnusedNodesOutsideBranchesAreTheResults(t *testing.T) {
	c := Cases(t)["branches_v1.pb.gz"]
	c.Check(t, Must(Load(read.Ends{}, Unpack(t, "branches_v1.pb.gz")...))(t))
}

func TestAFeedCutsOffWhatLeadsToIt(t *testing.T) {
	ends := read.Ends{Feeds: []string{"dense/matmul:0"}, Fetches: []string{"dense/Relu", "^result_0"}}
	program := Must(Load(ends, Unpack(t, "dense.pb")...))(t)
	if left := program.Root().Find("tf.MatMul", "tf.Const", "tf.Placeholder"); len(left) > 0 {
		t.Errorf("%s is left", left[0].Loc().Name())
	}
	Case{Arguments: []byte("[[[1, -2], [-3, 4]]]"), Results: [][]float64{{1, 0, 0, 4}}}.Check(t, program)
}

func TestWrongEnds(t *testing.T) {
	for want, ends := range map[string]read.Ends{
		`no such node; did you mean "dense/Relu"?`:  {Fetches: []string{"dense/relu"}},
		`cannot feed "x:1": the node has 1 outputs`: {Feeds: []string{"x:1"}},
		`cannot feed "x:0" twice`:                   {Feeds: []string{"x", "x:0"}},
	} {
		if _, err := Load(ends, Unpack(t, "dense.pb")...); err == nil || !strings.HasSuffix(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

const (
	float       = `attr { key: "T" value { type: DT_FLOAT } }`
	placeholder = `node { name: "x" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } } }` + "\n"
)

func withAttr(value string) string {
	return "# A comment.\r\n" + `node < name: 'n', op: "No" "Op"; attr: [{ key: "_a" value { ` + value + " } }] >\r\n"
}

// Each attribute is as TensorFlow's importer prints it, and stays so on its way out and in again.
func TestAttributes(t *testing.T) {
	const pair = "tensor_shape { dim { size: 2 } }"
	for _, c := range [][2]string{
		{`s: "\x41\101\u00e9\"\n"`, `"AA\C3\A9\22\0A"`},
		{`i: - 0x10`, "-16 : i64"},
		{`f: -1.5e+1f`, "-1.500000e+01 : f32"},
		{`f: Infinity`, "0x7F800000 : f32"},
		{`b: t`, "true"},
		{`i: 1 type: 101`, "!tf_type.f32ref"},
		{`shape { dim { size: -1 } dim {} }`, "#tf_type.shape<?x0>"},
		{`placeholder: "T"`, `#tf_type.placeholder<"T">`},
		{`list { i: [1, 010] i: 3 }`, "[1, 8, 3]"},
		{`list { shape { unknown_rank: true } }`, "[#tf_type.shape<*>]"},
		{`list { func { name: "Neg" ` + float + ` } }`, "[#tf_type.func<@Neg, {T = f32}>]"},
		{`tensor { dtype: DT_INT8 ` + pair + ` }`, "dense<0> : tensor<2xi8>"},
		{`tensor { dtype: DT_INT8 int_val: -3 }`, "dense<-3> : tensor<i8>"},
		{`tensor { dtype: DT_HALF half_val: 15360 }`, "dense<1.000000e+00> : tensor<f16>"},
		{`tensor { dtype: 8 scomplex_val: [1, 2] }`, "dense<(1.000000e+00,2.000000e+00)> : tensor<complex<f32>>"},
		{`tensor { dtype: 7 tensor_content: "\002ab" }`, `dense<"ab"> : tensor<!tf_type.string>`},
		{`tensor { dtype: 10 bool_val: true ` + pair + `}`, "dense<true> : tensor<2xi1>"},
		{`tensor { dtype: 3 tensor_shape { dim { size: 3 } } int_val: [1, 2] }`, "dense<[1, 2, 2]> : tensor<3xi32>"},
		{
			`tensor { dtype: 3 tensor_shape { dim { size: 1000000000000 } } int_val: 7 }`,
			"dense<7> : tensor<1000000000000xi32>",
		},
	} {
		value, want := c[0], c[1]
		file := fileOf(withAttr(value))
		for _, asText := range []bool{false, true, false} {
			program := Must(Load(read.Ends{}, file))(t)
			if got := program.Root().Find("tf.NoOp")[0].Attr("_a").String(); got != want {
				t.Errorf("%s: got %s, want %s", value, got, want)
			}
			file = exported(t, program, asText)
		}
	}
}

func TestATensorWithoutADenseFormIsKept(t *testing.T) {
	program := Must(Load(read.Ends{}, fileOf(withAttr("tensor { dtype: DT_QINT8 int_val: -3 }"))))(t)
	if got := exported(t, program, true).Text; !strings.Contains(got, "dtype: DT_QINT8\n        int_val: -3\n") {
		t.Errorf("got %s", got)
	}
}

func TestOfACustomOpOnlyWhatItsUsersTellIsKnown(t *testing.T) {
	const text = placeholder + `node { name: "c" op: "Mine" input: "x" }
		node { name: "y" op: "Neg" input: "c:1" ` + float + ` }`
	program := Must(Load(read.Ends{}, fileOf(text)))(t)
	if got := ir.JoinTypes(program.Root().Find("tf.Mine")[0].ResultTypes()); got != "!passlens.unknown, tensor<*xf32>" {
		t.Errorf("got %s", got)
	}
	if got := exported(t, program, true).Text; !strings.Contains(got, `input: "c:1"`) {
		t.Errorf("got %s", got)
	}
}

const polymorphic = placeholder + `node { name: "y" op: "Twice" input: "x" ` + float + ` }
	library { function {
		signature {
			name: "Twice" attr { name: "T" type: "type" }
			input_arg { name: "a" type_attr: "T" } output_arg { name: "b" type_attr: "T" }
		}
		node_def { name: "sum" op: "AddV2" input: ["a", "a"] attr { key: "T" value { placeholder: "T" } } }
		ret { key: "b" value: "sum:z:0" }
	} }`

func TestAFunctionTakesTypesFromItsCaller(t *testing.T) {
	program := Must(Load(read.Ends{}, fileOf(polymorphic)))(t)
	Case{Arguments: []byte("[[1, 2]]"), Results: [][]float64{{2, 4}}}.Check(t, program)
}

func TestAMetaGraphOpens(t *testing.T) {
	text := "meta_info_def { any_info { [type.googleapis.com/A] { b: '}' } } tensorflow_version: '2' }" +
		"graph_def {" + polymorphic + "}"
	binary := read.File{Name: "model", Text: string(proto.Parse("MetaGraphDef", text).Encode())}
	for _, file := range []read.File{fileOf(text), binary} {
		if program := Must(Load(read.Ends{}, file))(t); len(program.Root().Find("tf.LegacyCall")) != 1 {
			t.Errorf("got %s", syntax.Print(program.Root(), syntax.Options{}))
		}
	}
}

func TestFaultsInATextHaveTheirLine(t *testing.T) {
	const negation = `node { name: "y" op: "Neg" `
	huge := "tensor_shape { dim { size: 1000000000 } } "
	for _, c := range [][2]string{
		{`node { nane: "y" }`, `no field "nane"; did you mean "name"?`},
		{`node { name: "y`, "does not end on its line"},
		{`node { name: "y"`, "the file is cut off"},
		{`node { name: "x" op: "NoOp" }`, "is not the first of its name"},
		{negation + `input: "x" }`, `lacks the attribute "T"`},
		{negation + float + `}`, "has 0 inputs, but Neg takes 1"},
		{negation + float + `input: "z" }`, "there is no such node"},
		{negation + float + `input: "x:2" }`, "has no such output"},
		{negation + float + `input: "y" }`, "cycle"},
		{negation + `input: "x" attr { key: "T" value { type: DT_INT32 } } }`, `takes i32, but its input "x" is f32`},
		{`node { attr { value { type: DT_FLOT } } }`, `did you mean "DT_FLOAT"?`},
		{`node { attr { value {` + strings.Repeat("func { attr { value {", 100), "nested more than 256"},
		{
			`node { name: "n" op: "NoOp" attr { key: "_a" value { tensor { dtype: 1 ` + huge + `tensor_content: "abcd" }}}}`,
			"takes 4000000000 bytes",
		},
		{
			`node { name: "n" op: "NoOp" attr { key: "_a" value { tensor { dtype: 1 ` + huge + `float_val: [1, 2] }}}}`,
			"more than 64 MiB",
		},
	} {
		text, want := c[0], c[1]
		_, err := Load(read.Ends{}, fileOf(placeholder+text))
		var located *ir.Error
		if !errors.As(err, &located) || located.Line != 2 || !strings.Contains(located.Message, want) {
			t.Errorf("%.80s: got %v, want %q on line 2", text, err, want)
		}
	}
}

func TestACutOffFileSaysWhere(t *testing.T) {
	file := Unpack(t, "dense.pb")[0]
	file.Text = file.Text[:100]
	var fault *read.Fault
	if _, err := Load(read.Ends{}, file); !errors.As(err, &fault) || fault.Within != "node 1" || fault.Offset == 0 {
		t.Errorf("got %v", err)
	}
}

func TestDamageIsNoPanic(t *testing.T) {
	for _, name := range []string{"dense.pb", "dense.pbtxt", "branches_v1.pb.gz", "branches_v2.pb.gz"} {
		refused := 0
		for _, text := range Damaged(Unpack(t, name)[0].Text, 350) {
			if !Exercise(graphdef.Open(read.File{Text: text}, nil)) {
				refused++
			}
		}
		if refused < 350 {
			t.Errorf("%s: only %d copies are refused", name, refused)
		}
	}
}

func FuzzGraphDef(f *testing.F) {
	for name := range Cases(f) {
		f.Add(Unpack(f, name)[0].Text)
	}
	f.Add(polymorphic)
	f.Add(withAttr(`list { tensor { dtype: 7 string_val: "a" } func { name: "f" } }`))
	f.Fuzz(func(_ *testing.T, text string) { Exercise(graphdef.Open(read.File{Text: text}, nil)) })
}
