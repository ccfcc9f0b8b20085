package xla

import (
	"slices"
	"strconv"
	"strings"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/tensor"
)

// numbers reads integers that have any of some separators between them.
func numbers(attr, text, separators string) (list []int64) {
	for word := range strings.FieldsFuncSeq(text, func(c rune) bool { return strings.ContainsRune(separators, c) }) {
		number, err := strconv.ParseInt(word, 10, 64)
		if err != nil {
			tensor.Failf("has '%s' in %s, where it needs an integer", word, attr)
		}
		list = append(list, number)
	}
	return list
}

// setColumns makes three lists of rows such as [0:4:2] or 1_1_0. A row may leave out its stride or its interior.
func (in *Instruction) setColumns(attr string, rows []string, separators string, names ...string) {
	usual := map[string]int64{"slice": 1, "padding": 0}[attr]
	columns := make([][]int64, len(names))
	for _, row := range slices.DeleteFunc(rows, func(row string) bool { return row == "" }) {
		entries := append(numbers(attr, row, separators), usual)
		if len(entries) < len(names) || len(entries) > len(names)+1 {
			tensor.Failf("has '%s' in %s, where it needs two or three integers", row, attr)
		}
		for i := range columns {
			columns[i] = append(columns[i], entries[i])
		}
	}
	for i, name := range names {
		in.set(name, ir.DenseArray(ir.I64, columns[i]...))
	}
}

var (
	windowFields = map[string]string{
		"size": "window_dimensions", "stride": "window_strides", "lhs_dilate": "base_dilations",
		"rhs_dilate": "window_dilations", "rhs_reversal": "window_reversal",
	}
	convolutionFields = map[string]string{"lhs_dilate": "lhs_dilation", "rhs_dilate": "rhs_dilation"}
)

// setWindow reads {size=3x3 pad=1_1x1_1}.
func (in *Instruction) setWindow(text string) {
	for field := range strings.FieldsSeq(strings.Trim(text, "{}")) {
		name, value, _ := strings.Cut(field, "=")
		list := numbers("its window", value, "x_")
		switch {
		case name == "pad" && len(list)%2 == 0:
			in.set("padding", ir.Dense(ir.Tensor(ir.I64, int64(len(list)/2), 2), list...))
		case in.Name == "convolution" && convolutionFields[name] != "":
			in.set(convolutionFields[name], ir.DenseArray(ir.I64, list...))
		case windowFields[name] != "":
			in.set(windowFields[name], ir.DenseArray(ir.I64, list...))
		default:
			tensor.Failf("has '%s' in its window, which cannot be read", field)
		}
	}
}

// setLabels reads b01f_01io->b01f.
func (in *Instruction) setLabels(text string) {
	sides := strings.Split(strings.Replace(text, "->", "_", 1), "_")
	if len(sides) != 3 {
		tensor.Failf("needs dim_labels such as b01f_01io->b01f, but has %s", text)
	}
	roles := map[rune]string{'b': "batch", 'f': "feature", 'i': "input_feature", 'o': "output_feature"}
	for i, side := range []string{"input", "kernel", "output"} {
		var spatial []int64
		for axis, label := range sides[i] {
			if roles[label] != "" {
				in.set(side+"_"+roles[label]+"_dimension", ir.Int64(axis))
			}
		}
		for digit := '0'; strings.ContainsRune(sides[i], digit) && digit <= '9'; digit++ {
			spatial = append(spatial, int64(strings.IndexRune(sides[i], digit)))
		}
		in.set(side+"_spatial_dimensions", ir.DenseArray(ir.I64, spatial...))
	}
}
