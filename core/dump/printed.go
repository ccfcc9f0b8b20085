package dump

import (
	"hash/maphash"
	"iter"
	"strings"

	"github.com/passlens/passlens/core/syntax"
)

// printed is the text of a record. That of a log lies there until it is asked for, and is then kept for a while.
type printed struct {
	// fetch gives the text. It is nil for one that is held.
	fetch func() string
	held  string
	log   *log
	size  int
	// hash is that of the text, or 0 if that has not been made.
	hash       uint64
	hasAliases bool
}

// shelf holds what has lately been read of some logs.
type shelf struct {
	pages   recent[pageKey, string]
	texts   recent[*printed, string]
	aliases recent[*printed, aliases]
}

type pageKey struct {
	log    *log
	number int
}

func newShelf() *shelf {
	const least = 4 // comparing two records needs both, and the modules that they were cut from
	return &shelf{
		pages:   recent[pageKey, string]{room: 8 << 20, least: 2},
		texts:   recent[*printed, string]{room: 16 << 20, least: least},
		aliases: recent[*printed, aliases]{room: 16 << 20, least: least},
	}
}

func holding(text string) printed {
	return printed{held: text, size: len(text), hash: maphash.String(seed, text), hasAliases: len(aliasesIn(text)) > 0}
}

// text is blank if the file can no longer be read; then err says why.
func (p *printed) text() string {
	if p.fetch == nil {
		return p.held
	}
	text, known := p.log.shelf.texts.Get(p)
	if known {
		return text
	}
	if p.log.err == nil {
		text = p.fetch()
	}
	hash := maphash.String(seed, text)
	if p.hash == 0 {
		p.size, p.hash = len(text), hash
	}
	if hash != p.hash {
		p.log.fail(errChanged)
		return strings.Repeat(" ", p.size)
	}
	p.log.shelf.texts.Put(p, text, len(text))
	return text
}

func (p *printed) err() error {
	if p.log == nil {
		return nil
	}
	return p.log.err
}

func (p *printed) sameText(other *printed) bool { return p.size == other.size && p.hash == other.hash }

// stretches gathers where the lines of a print lie in its log.
type stretches struct {
	all   []stretch
	start int
}

// stretch is some lines of a print, and the number of lines of other output that follow them.
type stretch struct {
	extent
	skipped int
}

// skip leaves out a line of other output.
func (s *stretches) skip(offset, length int) {
	if last := len(s.all) - 1; last >= 0 && offset == s.start {
		s.all[last].skipped++
	} else {
		s.all = append(s.all, stretch{extent{s.start, offset}, 1})
	}
	s.start = offset + length
}

func (s *stretches) end(offset int) []stretch {
	return append(s.all, stretch{extent: extent{s.start, offset}})
}

// parts yields the text of some stretches, a piece at a time.
func (l *log) parts(all []stretch) iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, s := range all {
			for part := range l.within(s.extent) {
				if !yield(part) {
					return
				}
			}
			if !yield(strings.Repeat("\n", s.skipped)) {
				return
			}
		}
	}
}

// lieIn makes the text that of some stretches of a log, and counts the line breaks at its end, which it leaves out.
func (r *record) lieIn(l *log, all []stretch) (breaks int) {
	var hash maphash.Hash
	hash.SetSeed(seed)
	blank := ""
	for part := range l.parts(all) {
		content := strings.TrimRight(part, " \r\n")
		if content != "" {
			_, _ = hash.WriteString(blank) // a hash takes any text
			_, _ = hash.WriteString(content)
			r.size, blank = r.size+len(blank)+len(content), ""
		}
		blank += part[len(content):]
	}
	if r.size > syntax.MaxBytes {
		r.tooLarge, r.size = true, 0
		hash.Reset()
	}
	size := r.size
	r.log, r.hash = l, hash.Sum64()
	r.fetch = func() string {
		var text strings.Builder
		text.Grow(size)
		for part := range l.parts(all) {
			text.WriteString(part[:min(len(part), size-text.Len())])
		}
		return text.String()
	}
	return strings.Count(blank, "\n")
}
