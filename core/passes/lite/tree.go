package lite

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"
)

// tree is the parsed form of what a rule looks for, or of what it builds.
type tree struct {
	label string
	// ops is empty for a leaf.
	ops        []string
	operands   []*tree
	activation string
	oneUse     bool
	constant   bool
	number     *float64
}

var treeToken = regexp.MustCompile(`[\w.|-]+|\S`)

// parseTree reads the notation of the package's comment. The texts are all constants, so a mistake in one is a panic.
func parseTree(text string) *tree {
	tokens := append(treeToken.FindAllString(text, -1), "")
	next := func() (token string) {
		token, tokens = tokens[0], tokens[1:]
		return token
	}
	take := func(token string) bool { return tokens[0] == token && next() == token }
	var parse func() *tree
	parse = func() *tree {
		t := &tree{constant: take("#"), activation: noActivation}
		word := next()
		if take("=") {
			t.label, word = word, next()
		}
		if take(":") {
			t.activation = next()
		}
		if number, err := strconv.ParseFloat(word, 64); err == nil {
			t.constant, t.number = true, &number
		} else if take("(") {
			for name := range strings.SplitSeq(word, "|") {
				t.ops = append(t.ops, qualified(name))
			}
			for ; !take(")"); take(",") {
				t.operands = append(t.operands, parse())
			}
		} else if word != "_" {
			t.label = word
		}
		t.oneUse = take("!")
		return t
	}
	root := parse()
	if len(tokens) > 1 {
		panic("text after the tree in " + text)
	}
	return root
}

func qualified(name string) string {
	if unicode.IsUpper(rune(name[0])) {
		return "tf." + name
	}
	return "tfl." + name
}

// size counts the ops, with the constants.
func (t *tree) size() (ops int) {
	if t.constant || len(t.ops) > 0 {
		ops = 1
	}
	for _, operand := range t.operands {
		ops += operand.size()
	}
	return ops
}
