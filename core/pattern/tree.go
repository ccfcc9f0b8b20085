package pattern

import (
	"fmt"
	"strconv"
	"strings"
	"sync/atomic"
)

// Error is a mistake in a rule.
type Error struct {
	// Rule is the rule's name, and Text the tree at fault, in which Offset is that of a byte.
	Rule, Text string
	Offset     int
	Message    string
}

func (e *Error) Error() string {
	return fmt.Sprintf("the rule %q, at column %d of %q: %s", e.Rule, e.Offset+1, e.Text, e.Message)
}

// tree is the parsed form of what a rule looks for, or of what it builds.
type tree struct {
	start      token
	label, tag token
	// ops are the names as they were written. A leaf has none.
	ops      []token
	operands []*tree
	oneUse   bool
	constant bool
	number   *float64
	known    atomic.Pointer[sought]
}

func (t *tree) isLabel() bool { return len(t.ops) == 0 && t.number == nil }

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

const maxDepth = 64

type parser struct{ tokens []token }

func parse(text string) (*tree, *Error) {
	p := &parser{tokensOf(text)}
	root, err := p.tree(0)
	if err != nil {
		return nil, err
	}
	if len(p.tokens) > 1 {
		return nil, p.expected("the end of the tree")
	}
	return root, nil
}

func (p *parser) expected(what string) *Error {
	found := p.tokens[0]
	if found.word == "" {
		return found.errorf("expected %s, but the text ends", what)
	}
	return found.errorf("expected %s, found %q", what, found.word)
}

func (p *parser) accept(sign string) bool {
	if p.tokens[0].word != sign {
		return false
	}
	p.tokens = p.tokens[1:]
	return true
}

func (p *parser) word(what string) (token, *Error) {
	word := p.tokens[0]
	if wordLength(word.word) == 0 {
		return word, p.expected(what)
	}
	p.tokens = p.tokens[1:]
	return word, nil
}

func (p *parser) at(signs string) bool {
	next := p.tokens[0].word
	return len(next) == 1 && strings.Contains(signs, next)
}

func (p *parser) tree(depth int) (*tree, *Error) {
	const anything = "an op, a label or a number"
	t := &tree{start: p.tokens[0]}
	if depth > maxDepth {
		return nil, t.start.errorf("the tree is more than %d levels deep, which is the limit", maxDepth)
	}
	t.constant = p.accept("#")
	word, err := p.word(anything)
	if err == nil && p.accept("=") {
		t.label = word
		word, err = p.word(anything)
	}
	if err != nil {
		return nil, err
	}
	if p.at("|:(") {
		err = p.op(t, word, depth)
	} else {
		err = t.leaf(word)
	}
	if err != nil {
		return nil, err
	}
	if t.label.word != "" && !isLabel(t.label.word) {
		return nil, t.label.errorf("%s is no label; an op needs parentheses", t.label.word)
	}
	t.oneUse = p.accept("!")
	return t, nil
}

func (t *tree) leaf(word token) *Error {
	number, err := strconv.ParseFloat(word.word, 64)
	switch {
	case err == nil:
		t.constant, t.number = true, &number
	case t.label.word != "":
		return word.errorf("a value has one label, and this is its second")
	case word.word != "_":
		t.label = word
	}
	return nil
}

// op reads what follows the first name of an op.
func (p *parser) op(t *tree, first token, depth int) (err *Error) {
	t.ops = []token{first}
	for p.accept("|") {
		name, err := p.word("the name of an op")
		if err != nil {
			return err
		}
		t.ops = append(t.ops, name)
	}
	if p.accept(":") {
		t.tag, err = p.tag()
	}
	if err != nil {
		return err
	}
	if !p.accept("(") {
		return p.expected("'('")
	}
	for !p.accept(")") {
		if len(t.operands) > 0 && !p.accept(",") {
			return p.expected("',' or ')'")
		}
		operand, err := p.tree(depth + 1)
		if err != nil {
			return err
		}
		t.operands = append(t.operands, operand)
	}
	return nil
}

func (p *parser) tag() (token, *Error) {
	star := p.tokens[0]
	if p.accept("*") {
		return star, nil
	}
	return p.word("a tag")
}
