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
	graphDefText   = regexp.MustCompile(`\A(\s|#.*\n)*(node|library|versions|meta_info_def|graph_def)\s*:?\s*[{<\[]`)
)

// IsSavedModel reports whether a file is the graph of a SavedModel, in binary or as text.
func IsSavedModel(name, head string) bool {
	isNamedSo := path.Base(name) == savedModelName && !IsGraphDef("", head)
	return isNamedSo || strings.HasPrefix(head, "\x08\x01\x12") || savedModelText.MatchString(head)
}

// IsGraphDef reports whether a file is a GraphDef or a MetaGraphDef, in binary or as text.
func IsGraphDef(name, head string) bool {
	if IsProtoText(head) {
		return graphDefText.MatchString(head) || path.Ext(name) == ".pbtxt"
	}
	const node, library, versions = '\n', '\x12', '"'
	isLedByOther := path.Ext(name) == ".pb" && (head[0] == library || head[0] == versions)
	return head[0] == node && strings.Contains(head, "\x12") || isLedByOther
}

// IsProtoText tells by its first bytes whether a protocol buffer is written as text.
func IsProtoText(head string) bool {
	return !strings.ContainsFunc(head, func(r rune) bool { return r < ' ' && r != '\x1b' && !unicode.IsSpace(r) })
}
