package engine

import (
	"slices"
	"strings"
	"time"

	"github.com/passlens/passlens/core/history"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/nested"
	"github.com/passlens/passlens/web/protocol"
)

// maxParsedToSeek is the size of the largest dump of which a search across steps parses every step.
const maxParsedToSeek = 32 << 20

// seek looks for the first step in which an op matches a search.
func (e *Engine) seek(sought protocol.Seeking) (protocol.Sighting, error) {
	terms, err := parseQuery(sought.Text)
	if err != nil {
		return protocol.Sighting{}, err
	}
	run, start := e.run(), time.Now()
	var words []string
	if run.Size() > maxParsedToSeek && run.AtHand() == nil {
		words = spelledWords(sought.Text)
	}
	sighting := protocol.Sighting{Step: max(0, sought.From), ByText: words != nil}
	for ; sighting.Step < run.Len() && time.Since(start) < idleSlice; sighting.Step++ {
		if !mayBring(run, sighting.Step, words) {
			continue
		}
		snapshot := run.Alone(sighting.Step).After
		sighting.Count = countMatches(terms, newState(snapshot, nested.NewShelf(snapshot)))
		if sighting.Count > 0 {
			break
		}
	}
	sighting.Done = sighting.Count > 0 || sighting.Step >= run.Len()
	return sighting, nil
}

func countMatches(terms []term, s *state) (count int) {
	for _, node := range s.index().ops {
		if _, matches := matchAll(terms, s, node); matches {
			count++
		}
	}
	return count
}

// mayBring reports whether a step can have an op that the one before lacks, with some words in its text.
func mayBring(run history.Run, step int, words []string) bool {
	if heading := run.Heading(step); step > 0 && !heading.Changed && heading.Note == "" {
		return false
	}
	if words == nil {
		return true
	}
	texts := ir.Map(run.Printed(step), strings.ToLower)
	isMissing := func(word string) bool {
		return !slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(text, word) })
	}
	return !slices.ContainsFunc(words, isMissing)
}

// spelledWords returns what the text of an op that matches a search has in it, if it is spelled out in full. An op's
// dialect may be left out. Of a regular expression nothing is known.
func spelledWords(query string) (words []string) {
	if isPattern(query) {
		return nil
	}
	isSeparator := func(c rune) bool { return strings.ContainsRune(" =:\"", c) }
	for word := range strings.FieldsFuncSeq(strings.ReplaceAll(strings.ToLower(query), "op:", " "), isSeparator) {
		words = append(words, word[strings.LastIndexByte(word, '.')+1:])
	}
	return words
}
