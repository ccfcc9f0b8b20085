package read

import (
	"strings"

	"github.com/passlens/passlens/core/syntax"
)

// reproducerPipeline returns the pipeline that a crash reproducer carries, in either of its spellings, or "".
func reproducerPipeline(text string) string {
	if _, rest, found := strings.Cut(text, "mlir_reproducer:"); found {
		_, rest, _ = strings.Cut(rest, "pipeline:")
		rest = strings.TrimSpace(rest)
		for end := 1; end < len(rest); end++ {
			switch rest[end] {
			case '\\':
				end++
			case '"':
				quoted, _ := syntax.ParseAttr(rest[:end+1])
				return quoted.Str()
			}
		}
	}
	if rest, found := strings.CutPrefix(text, "// configuration: "); found {
		line, _, _ := strings.Cut(rest, "\n")
		_, rest, _ = strings.Cut(line, "-pass-pipeline='")
		rest, _, _ = strings.Cut(rest, "'")
		return rest
	}
	return ""
}
