package tpu

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/passlens/passlens/core/dialect/sdy"
	"github.com/passlens/passlens/core/ir"
	shardings "github.com/passlens/passlens/core/sharding"
)

// Among says in brief which devices take part, as in "model, 2 groups of 4", or for a reshard what changes.
func (t Transit) Among() string {
	var who string
	switch {
	case t.Kind == Reshard && t.From == nil:
		return "to " + t.To.String()
	case t.Kind == Reshard:
		return t.From.String() + " → " + t.To.String()
	case t.Kind == Permute && len(t.Groups) == 1:
		who = "1 pair"
	case t.Kind == Permute && len(t.Groups) > 1:
		who = fmt.Sprint(len(t.Groups), " pairs")
	case len(t.Groups) > 0:
		who = shardings.GroupsInBrief(t.Groups)
	case t.Devices > 0:
		who = fmt.Sprint("among ", t.Devices)
	default:
		who = "devices not known"
	}
	if len(t.Axes) > 0 {
		return shardings.AxesText(t.Axes) + ", " + who
	}
	return who
}

// Members lists a few of the groups or pairs.
func (t Transit) Members(few int) string {
	text := shardings.GroupsText(t.Groups, few)
	if t.Kind == Permute {
		return strings.NewReplacer("{", "", "}", "", ", ", "→").Replace(text)
	}
	return text
}

// Basis says what the estimate of a reshard rests on. It is "" for a collective.
func (t Transit) Basis() string {
	switch {
	case t.Kind != Reshard:
		return ""
	case t.From == nil:
		return "its operand's sharding is " + sdy.NotStated + ", so it may move nothing"
	case t.Like != "":
		return fmt.Sprintf("estimated as one %s among %d devices; XLA may choose other collectives", t.Like, t.Devices)
	case t.Devices == 1:
		return "each device keeps a part of what it has, so nothing moves"
	}
	return "what moves cannot be told from these shardings"
}

// HowOften puts it into words, as in "in a loop ×3". It is "" for once.
func (r Repeats) HowOften() string {
	var words []string
	if r.InLoop {
		words = append(words, "in a loop")
	}
	if r.Runs != 1 && !r.Uncounted {
		words = append(words, "×"+strconv.FormatFloat(r.Runs, 'g', 9, 64))
	}
	return strings.Join(words, " ")
}

// Line returns the innermost place in the op's location, as in "model.py:12", and the op. If it has none, it gives that
// of the nearest op from which its first operand comes. If there is none either, it gives "" and nil.
func (t Transit) Line() (place string, of *ir.Op) {
	const farthest = 16
	of = t.Op
	for range farthest {
		stacks, _ := ir.Stacks(of.Loc().Attr)
		for _, stack := range stacks {
			if at := slices.IndexFunc(stack.Frames, func(f ir.Frame) bool { return f.File != "" }); at >= 0 {
				return fmt.Sprint(path.Base(stack.Frames[at].File), ":", stack.Frames[at].Line), of
			}
		}
		if of.NumOperands() == 0 || of.Operand(0).IsArg() {
			break
		}
		of = of.Operand(0).Def()
	}
	return "", nil
}
