package syntax

import (
	"fmt"
	"strings"
	"unicode"
)

// otherFormat says what to do about a file that is a model, but no MLIR text. It returns "" for any other.
func otherFormat(source string) string {
	const (
		// Without an empty pipeline, TensorFlow prunes every node, since none is marked as an output.
		graphDef    = "in Python, `tf.mlir.experimental.convert_graph_def(%s, pass_pipeline='')` returns its text"
		binaryGraph = "tf.compat.v1.GraphDef.FromString(open(FILE, 'rb').read())"
		savedModel  = "in Python, `tf.mlir.experimental.convert_saved_model(FOLDER, '')` returns its text, " +
			"or for TensorFlow 1 `tf.mlir.experimental.convert_saved_model_v1(FOLDER, '', 'serve', True, False)`"
		lite = "in Python, `tf.lite.experimental.Analyzer.analyze(model_path=FILE, experimental_use_mlir=True)` " +
			"prints its text, below a title line that is no part of it"
	)
	head := source[:min(len(source), 512)]
	binary := strings.ContainsFunc(head, func(r rune) bool { return r < ' ' && !unicode.IsSpace(r) })
	text := strings.TrimSpace(head)
	switch {
	case strings.HasPrefix(head, "ML\xefR"):
		return "this is MLIR bytecode; turn it into text with `mlir-opt --allow-unregistered-dialect FILE`, or with your compiler's own opt tool"
	case binary && len(head) >= 8 && head[4:8] == "TFL3":
		return "this is a TensorFlow Lite model (.tflite); " + lite
	case strings.HasPrefix(head, "\x08\x01\x12") || strings.HasPrefix(text, "saved_model_schema_version"):
		return "this is a TensorFlow SavedModel; " + savedModel
	case binary && head[0] == '\n' && strings.Contains(head, "\x12"):
		return "this is a TensorFlow GraphDef; " + fmt.Sprintf(graphDef, binaryGraph)
	case strings.HasPrefix(text, "node {"):
		return "this is a TensorFlow GraphDef; " + fmt.Sprintf(graphDef, "open(FILE).read()")
	}
	return ""
}
