package hlo

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/passlens/passlens/core/ir"
)

// What a tensor type cannot say of an array is its encoding: the bounds of its dimensions, and a layout other than
// row-major. Both keep HLO's text.
const encodingStart, encodingEnd = `#hlo.layout<"`, `">`

// Array returns the type of an array. Bounds, such as "[<=8,2]", and layout, such as "{0,1}", may be "".
func Array(elem *ir.Type, sizes []int64, bounds, layout string) *ir.Type {
	if layout == rowMajor(len(sizes)) || layout == "{}" && len(sizes) == 0 {
		layout = ""
	}
	if bounds+layout == "" {
		return ir.Tensor(elem, sizes...)
	}
	return ir.EncodedTensor(elem, sizes, ir.Opaque(encodingStart+bounds+layout+encodingEnd, nil))
}

func rowMajor(rank int) string {
	if rank == 0 {
		return ""
	}
	axes := make([]string, rank)
	for i := range axes {
		axes[i] = strconv.Itoa(rank - 1 - i)
	}
	return "{" + strings.Join(axes, ",") + "}"
}

// Spell returns the dimensions and the layout of an array in HLO's text.
func Spell(t *ir.Type) (dimensions, layout string) {
	if t.Encoding() != nil {
		layout = strings.TrimSuffix(strings.TrimPrefix(t.Encoding().String(), encodingStart), encodingEnd)
	}
	if strings.HasPrefix(layout, "[") {
		end := strings.IndexByte(layout, ']') + 1
		dimensions, layout = layout[:end], layout[end:]
	} else {
		dimensions = "[" + strings.Join(ir.Map(t.Shape(), spellSize), ",") + "]"
	}
	if layout == "" {
		layout = rowMajor(t.Rank())
	}
	return dimensions, layout
}

func spellSize(size int64) string {
	if size == ir.Dynamic {
		return "?"
	}
	return strconv.FormatInt(size, 10)
}

const otherStart, token = `!hlo.shape<"`, "!hlo.token"

// OtherType returns the type of a shape that is no array or tuple, such as "token[]".
func OtherType(text string) *ir.Type {
	if text == "token[]" {
		return ir.OpaqueType(token)
	}
	return ir.OpaqueType(otherStart + text + encodingEnd)
}

// OtherText undoes OtherType.
func OtherText(t *ir.Type) string {
	if t.String() == token {
		return "token[]"
	}
	if text, isOther := strings.CutPrefix(t.String(), otherStart); isOther {
		return strings.TrimSuffix(text, encodingEnd)
	}
	return t.String()
}

// Layout says how an array lies in memory.
type Layout struct {
	// MajorToMinor orders its axes.
	MajorToMinor []int64
	// Tiles cut up its minor axes, one after the other. It is what follows the T, as in "(8,128)(2,1)", or "".
	Tiles string
}

// LayoutOf reads the layout of an array.
func LayoutOf(t *ir.Type) (layout Layout, err error) {
	_, text := Spell(t)
	order, more, _ := strings.Cut(strings.Trim(text, "{}"), ":")
	for word := range strings.FieldsFuncSeq(order, func(c rune) bool { return c == ',' || c == ' ' }) {
		axis, err := strconv.ParseInt(word, 10, 64)
		if err != nil || axis < 0 || axis >= int64(t.Rank()) || slices.Contains(layout.MajorToMinor, axis) {
			break
		}
		layout.MajorToMinor = slices.Insert(layout.MajorToMinor, 0, axis)
	}
	if len(layout.MajorToMinor) != t.Rank() || strings.Count(order, ",") != max(0, t.Rank()-1) {
		return layout, fmt.Errorf("the layout %.60s is no order of %d dimensions", text, t.Rank())
	}
	if _, tiles, isTiled := strings.Cut(more, "T("); isTiled {
		rest := strings.TrimLeft(tiles, "0123456789,*()")
		layout.Tiles = "(" + strings.TrimSuffix(tiles, rest)
	}
	return layout, nil
}
