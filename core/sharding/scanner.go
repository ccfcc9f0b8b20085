package sharding

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/passlens/passlens/core/ir"
)

// maxDepth stops at tuples that are nested beyond any use.
const maxDepth = 32

// scanner reads the notations of Shardy and XLA. After the first fault it is at the end of its text.
type scanner struct {
	rest   string
	meshes Meshes
	err    error
}

func (r *scanner) fail(err error) {
	if r.err == nil && err != nil {
		r.err, r.rest = err, ""
	}
}

func (r *scanner) expected(what string) {
	if r.at(""); r.rest == "" {
		r.fail(fmt.Errorf("expected %s at the end", what))
	}
	r.fail(fmt.Errorf("expected %s before %.20q", what, r.rest))
}

// end returns the first fault, which may be that text is left over.
func (r *scanner) end() error {
	if strings.TrimSpace(r.rest) != "" {
		r.expected("the end")
	}
	return r.err
}

func (r *scanner) at(text string) bool {
	r.rest = strings.TrimLeft(r.rest, " \t\r\n")
	// XLA puts comments such as /*index=5*/ into long tuples.
	if strings.HasPrefix(r.rest, "/*") {
		_, after, _ := strings.Cut(r.rest, "*/")
		r.rest = strings.TrimLeft(after, " \t\r\n")
	}
	return strings.HasPrefix(r.rest, text)
}

// accept consumes some texts if they all come next.
func (r *scanner) accept(texts ...string) bool {
	start := r.rest
	for _, text := range texts {
		if !r.at(text) {
			r.rest = start
			return false
		}
		r.rest = r.rest[len(text):]
	}
	return true
}

func (r *scanner) expect(texts ...string) {
	for _, text := range texts {
		if !r.accept(text) {
			r.expected("'" + text + "'")
		}
	}
}

// list reads items between two brackets, with commas between them.
func (r *scanner) list(opening, closing string, item func()) {
	r.expect(opening)
	for more := !r.at(closing); more && r.err == nil; more = r.accept(",") {
		item()
	}
	r.expect(closing)
}

func (r *scanner) take(isPart func(rune) bool) string {
	r.at("")
	after := strings.TrimLeftFunc(r.rest, isPart)
	taken := r.rest[:len(r.rest)-len(after)]
	r.rest = after
	return taken
}

func isDigit(c rune) bool { return '0' <= c && c <= '9' }

func isInWord(c rune) bool {
	return isDigit(c) || 'a' <= c|32 && c|32 <= 'z' || strings.ContainsRune("_.$-", c)
}

func (r *scanner) word() string { return r.take(isInWord) }

func (r *scanner) number() int64 {
	number, err := strconv.ParseInt(r.take(isDigit), 10, 64)
	if err != nil {
		r.expected("a number")
	}
	return number
}

func (r *scanner) numbers(opening, closing string) (numbers []int64) {
	r.list(opening, closing, func() { numbers = append(numbers, r.number()) })
	return numbers
}

// name reads a word, or text in either kind of quotes.
func (r *scanner) name() string {
	if !r.at(`"`) && !r.at("'") {
		word := r.word()
		if word == "" {
			r.expected("a name")
		}
		return word
	}
	for i := 1; i < len(r.rest); i++ {
		switch r.rest[i] {
		case '\\':
			i++
		case r.rest[0]:
			name, _ := ir.Unescape(r.rest[1:i])
			r.rest = r.rest[i+1:]
			return name
		}
	}
	r.expected("a closing quote")
	return ""
}

// skipBraces passes over {...}.
func (r *scanner) skipBraces() {
	r.expect("{")
	for depth := 1; depth > 0 && r.err == nil; {
		switch {
		case r.accept("{"):
			depth++
		case r.accept("}"):
			depth--
		case r.at(`"`):
			r.name()
		case r.rest == "":
			r.expected("'}'")
		default:
			r.rest = r.rest[1:]
		}
	}
}

// axis reads "a" or "a":(2)4.
func (r *scanner) axis() Axis {
	axis := Axis{Name: r.name()}
	if r.accept(":", "(") {
		axis.PreSize = r.number()
		r.expect(")")
		axis.Size = r.number()
	}
	return axis
}

func (r *scanner) axes() (axes []Axis) {
	r.list("{", "}", func() { axes = append(axes, r.axis()) })
	return axes
}

// meshAxes reads ["a"=2, "b"=4].
func (r *scanner) meshAxes() (axes []Axis) {
	r.list("[", "]", func() {
		name := r.name()
		r.expect("=")
		axes = append(axes, Axis{Name: name, Size: r.number()})
	})
	return axes
}

// dims reads [{"a", ?}p1, {}].
func (r *scanner) dims() (dims []Dim) {
	r.list("[", "]", func() {
		var dim Dim
		r.list("{", "}", func() {
			if dim.Open = r.accept("?"); !dim.Open {
				dim.Axes = append(dim.Axes, r.axis())
			}
		})
		if r.at("p") {
			dim.Priority = r.word()
		}
		dims = append(dims, dim)
	})
	return dims
}

// roles reads the lists of axes that may follow the dimensions.
func (r *scanner) roles(s *Sharding) {
	for {
		switch {
		case r.accept(",", "replicated", "="):
			s.Replicated = r.axes()
		case r.accept(",", "manual", "="):
			s.Manual = r.axes()
		case r.accept(",", "unreduced", "="):
			if s.Reduction = r.word(); r.at("{") {
				s.Unreduced = r.axes()
			} else {
				s.Kind = Unreduced
			}
		default:
			return
		}
	}
}
