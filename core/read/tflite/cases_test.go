package tflite

import (
	"encoding/hex"
	"errors"
	"strings"
	"testing"

	"github.com/passlens/passlens/core/read"
	"github.com/passlens/passlens/core/syntax"
)

const typeString, typeBool, typeInt8, typeInt4 inline = 5, 6, 9, 17

var (
	pair   = fields{tensorShape: int32s{2}}
	square = fields{tensorShape: int32s{2, 2}}
	scalar = fields{tensorHasRank: inline(1)}
	// stored is a pair whose numbers are in buffer 1.
	stored = pair.with(tensorBuffer, inline(1))
)

// someOptions is what flexbuffers.Dumps in Python makes of
// {"axis": -2, "custom_code": True, "eps": 0.5, "mode": "wrap", "sizes": [1, "a", {"b": None}]}.
var someOptions = string(must(hex.DecodeString("" +
	"6178697300637573746f6d5f636f646500657073006d6f64650004777261700073697a657300016100620001030101010000" +
	"03010d05041424053a362b281e00060000000100000005000000feffffff010000000000003f3d00000029000000066a0e14" +
	"28192601")))

func custom(options string) fields {
	return oneOp("CUSTOM", fields{operatorCustomOptions: text(options)}, pair, pair)
}

func quantized(tensor fields, scales reals, zeroPoints int64s) fields {
	parameters := fields{quantScale: scales, quantZeroPoint: zeroPoints}
	return tensor.with(tensorType, typeInt8).with(tensorQuantization, parameters)
}

// ordered returns a model of two operators with control dependencies.
func ordered(edges string) fields {
	model := oneOp("ABS", nil, pair, pair).withBuffer(edges)
	model.subgraph()[subgraphOperators] = repeated{2, model.subgraph()[subgraphOperators].(parts)[0]}
	entry := fields{metadataName: text("model_control_dependencies"), metadataBuffer: inline(1)}
	return model.with(modelMetadata, parts{entry})
}

// example is a file, with words that its text or its error must have.
type example struct {
	want  string
	model fields
}

// validFiles have what the converter does not write.
func validFiles() []example {
	dequantize := func(constant fields, data string) fields {
		return oneOp("DEQUANTIZE", fields{operatorInputs: int32s{1}}, pair, constant, pair).withBuffer(data)
	}
	newer := oneOp("ABS", nil, pair, pair).with(modelOperatorCodes, parts{fields{codeBuiltin: inline(9000)}})
	measured := pair.with(tensorQuantization, fields{quantMin: reals{-1}, quantMax: reals{2}})
	composite := oneOp("STABLEHLO_COMPOSITE", optionsTable("StableHLOCompositeOptions",
		fields{0: text("my.abs"), 1: inline(1), compositeAttributes: text(someOptions)}), pair, pair)
	inner := composite.subgraph().with(subgraphOperators, parts{}).with(subgraphOutputs, int32s{0})
	composite[modelSubgraphs] = parts{composite.subgraph(), inner}
	call := optionsTable("StablehloCustomCallOptions",
		fields{0: text("f"), 3: inline(1), customCallAttributes: text(someOptions)})
	reshape := optionsTable("ReshapeOptions", fields{0: int32s{-1, 1}})
	pool := optionsTable("Pool2DOptions", fields{3: inline(2)})
	return []example{
		{`"tflite.builtin_9000"(%arg0)`, newer},
		{
			`filter_width = 2 : i32, fused_activation_function = "NONE", padding = "SAME"`,
			oneOp("L2_POOL_2D", pool, pair, pair),
		},
		{`-> tensor<2x!tflite.type_99>`, oneOp("CAST", nil, pair, pair.with(tensorType, inline(99)))},
		{`-> tensor<*xf32>`, oneOp("ABS", nil, pair, fields{})},
		{`-> tensor<?xf32>`, oneOp("ABS", nil, pair, pair.with(tensorShapeSignature, int32s{-1}))},
		{`{fused_activation_function = "NONE"}`, oneOp("ADD", fields{operatorInputs: int32s{0, 0}}, pair, pair)},
		{`tensor<2x2xf32>, none) -> tensor<2x2xf32>`, oneOp("FULLY_CONNECTED", nil, square, square, square)},
		{`"tfl.external_const"() <{buffer_index = 1 : i32}>`, dequantize(stored, "")},
		{`dense<[-1, 1]> : tensor<2xi32>`, oneOp("RESHAPE", reshape, pair, fields{tensorShape: int32s{2, 1}})},
		{`dense<[1, -8]> : tensor<2xi4>`, dequantize(stored.with(tensorType, typeInt4), "\x81")},
		{`dense<[false, true]> : tensor<2xi1>`, dequantize(stored.with(tensorType, typeBool), "\x00\x02")},
		{
			`!quant.uniform<i8:f32:0, {5.000000e-01:3,2.000000e+00:3}>`,
			dequantize(quantized(stored, reals{0.5, 2}, int64s{3}), "ab"),
		},
		{
			`dense<[97, 98]> : tensor<2xi8>}> : () -> tensor<2xi8>`,
			dequantize(quantized(stored, reals{0}, int64s{0}), "ab"),
		},
		{`"quantfork.stats"(%0) <{layerStats = dense<[-1.000000e+00, 2.000000e+00]>`, oneOp("ABS", nil, pair, measured)},
		{`tfl.control_node(%control) controls "tfl.abs"(%arg0)`, ordered("\x01\x01\x01\x00\x02")},
		{
			`{axis = -2 : i64, eps = 5.000000e-01 : f32, mode = "wrap", option.custom_code = true, sizes = [1, "a", {b}]}`,
			custom(someOptions),
		},
		{`custom_option = #tfl<const_bytes : "0x010203">}> : `, custom("\x01\x02\x03")},
		{
			`stablehlo.custom_call @f(%arg0) {axis = -2 : i64, custom_code = true`,
			oneOp("STABLEHLO_CUSTOM_CALL", call, pair, pair),
		},
		{`sizes = [1, "a", {b}]}, decomposition = @fn_1}`, composite},
	}
}

func TestWhatTheConverterDoesNotWrite(t *testing.T) {
	for _, valid := range validFiles() {
		got := syntax.Print(mustLoad(t, valid.model.file()).Root(), syntax.Options{})
		if !strings.Contains(got, valid.want) {
			t.Errorf("%s is not in\n%s", valid.want, got)
		}
	}
}

func corruptFiles() []example {
	add := func(constant fields) fields { return oneOp("ADD", nil, pair, constant, pair) }
	abs := func(operator fields) fields { return oneOp("ABS", operator, pair, pair) }
	behind := parts{fields{}, fields{bufferOffset: inline(1 << 40), bufferSize: inline(8)}}
	shared := abs(nil)
	shared.subgraph()[subgraphOperators] = repeated{2000, shared.subgraph()[subgraphOperators].(parts)[0]}
	shared[modelSubgraphs] = repeated{2000, shared.subgraph()}
	huge := int32s{1 << 30, 1 << 30, 1 << 30}
	badCall := optionsTable("StablehloCustomCallOptions", fields{customCallAttributes: text("\x09\x24\x01")})
	return []example{
		{"the model has no subgraph", fields{}},
		{"in subgraph 0, operator 0: there is no tensor 7", abs(fields{operatorInputs: int32s{7}})},
		{"there is no operator code 3", abs(fields{operatorCode: inline(3)})},
		{
			"in subgraph 0, operator 0, tensor 1: tensor<2xf32> takes 8 bytes, but its buffer has 3",
			add(stored).withBuffer("abc"),
		},
		{"buffer 1: 8 bytes are expected at byte 1099511627776", add(stored).with(modelBuffers, behind)},
		{"more elements than can be counted", add(stored.with(tensorShape, huge)).withBuffer("abcd")},
		{"a dimension of size -5", add(fields{tensorShape: int32s{-5}})},
		{"300 dimensions", add(fields{tensorShape: make(int32s, 300)})},
		{"does not have the 2 strings", add(stored.with(tensorType, typeString)).withBuffer("\xff\xff\xff\x7f")},
		{"3 scales for axis 0 of the shape [2]", add(quantized(pair, reals{1, 2, 3}, int64s{0}))},
		{"the scale -1", add(quantized(pair, reals{-1}, int64s{0}))},
		{"the operators are out of order", abs(fields{operatorInputs: int32s{1}})},
		{"padding has the unknown value 9", abs(optionsTable("Conv2DOptions", fields{0: inline(9)}))},
		{"there is no subgraph 4", oneOp("WHILE", optionsTable("WhileOptions", fields{0: inline(4)}), pair, pair)},
		{
			"a subgraph contains itself",
			oneOp("STABLEHLO_WHILE", optionsTable("StablehloWhileOptions", fields{}), scalar, scalar),
		},
		{"not a valid flexbuffer", oneOp("STABLEHLO_CUSTOM_CALL", badCall, pair, pair)},
		{"from operator 1 to 0", ordered("\x01\x01\x01\x02\x00")},
		{"the control dependencies are cut off", ordered("\x01\xff\xff\xff\x0f")},
		{"refers to the same parts so often", shared},
	}
}

func TestFaultsSayWhere(t *testing.T) {
	for _, corrupt := range corruptFiles() {
		_, err := Open(read.File{Text: corrupt.model.file()}, nil)
		if _, isFault := errors.AsType[*read.Fault](err); !isFault || !strings.Contains(err.Error(), corrupt.want) {
			t.Errorf("got the error %v, want %s", err, corrupt.want)
		}
	}
}

func TestFlexbufferThatContainsItself(t *testing.T) {
	// A vector of two elements, each of which is that vector.
	if root, err := parseFlexbuffer([]byte("\x02\x00\x01\x28\x28\x04\x28\x01")); err == nil {
		t.Errorf("it reads as %s", root)
	}
}
