package read

import (
	"path"
	"regexp"
	"strings"
	"unicode"
)

// IsLite reports whether a file is a TensorFlow Lite model.
func IsLite(_, head string) bool { return len(head) >= 8 && head[4:8] == "TFL3" }

// IsBytecode reports whether a file is MLIR bytecode.
func IsBytecode(_, head string) bool { return strings.HasPrefix(head, "ML\xefR") }

var (
	savedModelText = regexp.MustCompile(`\A(\s|#.*\n)*(saved_model_schema_version\s*:|meta_graphs\s*:?\s*[{<])`)
	graphDefText   = regexp.MustCompile(`\A(\s|#.*\n)*(node|library|versions)\s*:?\s*[{<\[]`)
)

// IsSavedModel reports whether a file is the graph of a SavedModel, in binary or as text.
func IsSavedModel(name, head string) bool {
	isNamedSo := path.Base(name) == savedModelName && !IsGraphDef("", head)
	return isNamedSo || strings.HasPrefix(head, "\x08\x01\x12") || savedModelText.MatchString(head)
}

// IsGraphDef reports whether a file is a GraphDef, in binary or as text.
func IsGraphDef(_, head string) bool {
	isBinary := strings.ContainsFunc(head, func(r rune) bool { return r < ' ' && r != '\x1b' && !unicode.IsSpace(r) })
	return isBinary && head[0] == '\n' && strings.Contains(head, "\x12") || graphDefText.MatchString(head)
}
