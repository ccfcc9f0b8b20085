package widget

import (
	"strconv"

	g "maragu.dev/gomponents"

	"github.com/passlens/passlens/web/protocol"
)

// Severity is the badge of a finding.
func Severity(severity string) g.Node { return Span("badge "+severity, severity) }

// Fit says how sure it is that a line of a log is about an op, or is "" if that is known.
func Fit(fit protocol.Fit) string {
	switch {
	case fit.Fitting > 1:
		return Number(fit.Fitting) + " ops fit its " + fit.By + ", and the log does not tell which is meant."
	case fit.IsGuess:
		return "The op is a guess, by its " + fit.By + "."
	}
	return ""
}

// Seconds writes a time of a report, which has four decimals.
func Seconds(seconds float64) string {
	switch {
	case seconds < 0.00005:
		return "<0.1 ms"
	case seconds < 0.01:
		return strconv.FormatFloat(1000*seconds, 'f', 1, 64) + " ms"
	case seconds < 1:
		return strconv.FormatFloat(1000*seconds, 'f', 0, 64) + " ms"
	}
	return strconv.FormatFloat(seconds, 'f', 2, 64) + " s"
}
