package dump

import (
	"regexp"
	"strings"
)

// clean returns some lines of a log as the compiler wrote them: without colour, without the prefix that a CI or a test
// runner puts on each line, and indented with spaces. It takes the prefix of the lines before, and returns that of the
// last.
func clean(log, prefix string) (text, lastPrefix string) {
	if strings.Contains(log, "\x1b") {
		log = colour.ReplaceAllString(log, "")
	}
	// MLIR escapes what is not ASCII, so a no-break space comes from a web page or a mail.
	log = strings.ReplaceAll(log, "\u00a0", " ")
	if prefix == "" && !strings.Contains(log, "\t") && !hasLeads(log) {
		return log, ""
	}
	var cleaned strings.Builder
	cleaned.Grow(len(log))
	for line := range strings.Lines(log) {
		log = log[len(line):]
		line = expandTabs(line)
		if lead, found := bannerLead(line); found && endsBanner(line) && !isTagged(lead) {
			prefix = strings.Clone(learnPrefix(lead, log, prefix))
			broken, _ := cutPrefix(lead, prefix) // the start of a line of other output
			cleaned.WriteString(strings.TrimLeft(broken, " ") + line[len(lead):])
			continue
		}
		rest, found := cutPrefix(line, prefix)
		if !found {
			rest = strings.TrimLeft(line, " ") // other output, which must not pass for an indented op
		}
		cleaned.WriteString(expandTabs(rest))
	}
	return cleaned.String(), prefix
}

// firstPrefix returns that of a log's first banner, which the diagnostics before it have too.
func firstPrefix(log string) string {
	const linesAfter = 12
	end := strings.Index(log, bannerWords)
	if end < 0 {
		return ""
	}
	start := strings.LastIndexByte(log[:end], '\n') + 1
	for range linesAfter {
		end += strings.IndexByte(log[end:], '\n') + 1
	}
	_, prefix := clean(log[start:end], "")
	return prefix
}

var colour = regexp.MustCompile("\x1b\\[[0-9;?]*[A-Za-z]")

func hasLeads(log string) bool {
	for {
		at := strings.Index(log, bannerWords)
		if at < 0 {
			return false
		}
		var line string
		line, log, _ = strings.Cut(log[strings.LastIndexByte(log[:at], '\n')+1:], "\n")
		if lead, found := bannerLead(line); found && lead != "" && endsBanner(line) {
			return true
		}
	}
}

// isTagged tells the lead that --debug-only gives its own banners. It is no prefix of the whole log.
func isTagged(lead string) bool {
	return strings.Contains(lead, "[greedy-rewriter") || strings.Contains(lead, "[dialect-conversion")
}

// endsBanner tells a banner from a string that quotes one.
func endsBanner(line string) bool {
	line = strings.TrimSpace(line)
	return strings.HasSuffix(line, "//") || strings.HasSuffix(line, "***")
}

// expandTabs keeps the order of indentations, whatever width a tab stood for.
func expandTabs(line string) string {
	content := strings.TrimLeft(line, " \t")
	indent := line[:len(line)-len(content)]
	if !strings.Contains(indent, "\t") {
		return line
	}
	return strings.ReplaceAll(indent, "\t", "        ") + content
}

// linesTried is how many lines after a banner learnPrefix looks at.
const linesTried = 10

// learnPrefix finds how much of a banner's lead the following lines have too: the most behind which IR begins. A logger
// may have put more on the banner alone.
func learnPrefix(lead, following, last string) string {
	const longestPrefix = 300
	lines := strings.SplitN(following, "\n", linesTried+1)
	lines = lines[:min(len(lines), linesTried)]
	for length := min(len(lead), longestPrefix); length >= 0; length-- {
		for _, line := range lines {
			rest, found := cutPrefix(expandTabs(line), lead[:length])
			if found && (opensOp(strings.TrimRight(rest, " \r")) || isAlias(rest)) {
				return lead[:length]
			}
		}
	}
	return last
}

// cutPrefix removes a prefix like the given one, in which numbers and their padding may differ, as times do. The number
// of a ctest test or a docker step may not, since the lines of others can come in between.
func cutPrefix(line, prefix string) (rest string, found bool) {
	const digits = "0123456789"
	if job := jobNumber(prefix); job != "" {
		line, found = strings.CutPrefix(line, job)
		if !found {
			return "", false
		}
		prefix = prefix[len(job):]
	}
	for prefix != "" {
		wanted, given := strings.TrimLeft(prefix, " "), strings.TrimLeft(line, " ")
		switch {
		case startsWithDigit(wanted) && startsWithDigit(given):
			prefix, line = strings.TrimLeft(wanted, digits), strings.TrimLeft(given, digits)
		case line != "" && line[0] == prefix[0]:
			prefix, line = prefix[1:], line[1:]
		default:
			// An empty line may have lost the prefix's last spaces.
			return line, wanted == "" && strings.TrimSpace(line) == ""
		}
	}
	return line, true
}

// jobNumber returns the "12:" or "#12" that starts a prefix, or "".
func jobNumber(prefix string) string {
	word, _, _ := strings.Cut(prefix, " ")
	if marks := strings.Trim(word, "0123456789"); marks == ":" && word[len(word)-1] == ':' || marks == "#" {
		return word
	}
	return ""
}

func startsWithDigit(text string) bool { return text != "" && '0' <= text[0] && text[0] <= '9' }
