package dump

import (
	"strings"

	"github.com/passlens/passlens/core/aside"
	"github.com/passlens/passlens/core/read"
)

// banner is the line in front of a printed IR.
type banner struct {
	after, failed bool
	// class is the name of the pass's C++ class, and name that of its flag; either may be "".
	class, name, options string
	// on is the symbol of the op that the pass ran on, or "" for the whole module or an op without one.
	on string
	// anchor is the name of that op. Only a banner in module scope gives it.
	anchor string
	// doubtful is set if LLVM writes such banners too.
	doubtful bool
}

// passKey tells one pass from another.
type passKey struct{ class, name string }

// isDebug tells the prints that --debug-only makes of the patterns within a pass.
func (b banner) isDebug() bool {
	return b.class == "Pattern Application" || b.class == "Successful Folding"
}

func (b banner) pass() passKey { return passKey{b.class, b.name} }

const bannerWords = read.BannerWords

// bannerLead returns what a line has in front of its banner. One that a comment quotes does not count.
func bannerLead(line string) (lead string, found bool) {
	lead, _, found = strings.Cut(line, bannerWords)
	if !found {
		return "", false
	}
	for _, opening := range []string{"// -----// ", "//-----// ", "-----// ", "// *** ", "*** "} {
		if lead, found := strings.CutSuffix(lead, opening); found {
			return lead, !strings.HasPrefix(strings.TrimSpace(lead), "// CHECK")
		}
	}
	return "", false
}

func parseBanner(line string) (b banner, ok bool) {
	lead, found := bannerLead(line)
	if !found || strings.HasPrefix(lead, "  ") {
		return b, false
	}
	b.doubtful = line[len(lead)] == '*'
	_, rest, _ := strings.Cut(line, bannerWords)
	rest = strings.Clone(rest) // the line is a part of a whole page
	if rest, b.after = strings.CutPrefix(rest, "After "); !b.after {
		if rest, ok = strings.CutPrefix(rest, "Before "); !ok {
			return b, false
		}
	}
	rest, _, _ = strings.Cut(rest, " //-----")
	rest, _, _ = strings.Cut(rest, " ***")
	if at := strings.LastIndex(rest, " ('"); at >= 0 {
		b.anchor, _, _ = strings.Cut(rest[at+len(" ('"):], "'")
		_, symbol, _ := strings.Cut(rest[at:], ": @")
		b.on = strings.Trim(symbol, `") `+"\r\n")
		rest = rest[:at]
	}
	rest, b.failed = strings.CutSuffix(strings.TrimSpace(rest), " Failed")
	if at := strings.LastIndex(rest, " ("); at >= 0 && strings.HasSuffix(rest, ")") {
		rest, b.name = rest[:at], rest[at+2:len(rest)-1]
	} else {
		rest, b.name, _ = strings.Cut(rest, ": ")
	}
	if name, options, has := strings.Cut(b.name, "{"); has {
		b.name, b.options = name, strings.TrimSpace(strings.TrimSuffix(options, "}"))
	}
	class, failed := strings.CutSuffix(rest, " Failed")
	b.class, b.failed = aside.Class(class), b.failed || failed
	return b, true
}
