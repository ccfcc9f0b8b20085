package syntax

import (
	"strings"
	"unicode"
)

// otherFormat says what to do about a file that is a model, but no MLIR text. It returns "" for any other.
func otherFormat(source string) string {
	const (
		graphDef   = "turn it into text with `tf-mlir-translate --graphdef-to-mlir FILE`, or with tf.mlir.experimental.convert_graph_def in Python"
		savedModel = "turn its folder into text with `tf-mlir-translate --savedmodel-signaturedefs-to-mlir FOLDER`, or with tf.mlir.experimental.convert_saved_model in Python"
	)
	head := source[:min(len(source), 512)]
	binary := strings.ContainsFunc(head, func(r rune) bool { return r < ' ' && !unicode.IsSpace(r) })
	text := strings.TrimSpace(head)
	switch {
	case strings.HasPrefix(head, "ML\xefR"):
		return "this is MLIR bytecode; turn it into text with `mlir-opt --allow-unregistered-dialect FILE`, or with your compiler's own opt tool"
	case binary && len(head) >= 8 && head[4:8] == "TFL3":
		return "this is a TensorFlow Lite model (.tflite); turn it into text with `flatbuffer_translate --tflite-flatbuffer-to-mlir FILE`"
	case strings.HasPrefix(head, "\x08\x01\x12") || strings.HasPrefix(text, "saved_model_schema_version"):
		return "this is a TensorFlow SavedModel; " + savedModel
	case binary && head[0] == '\n' && strings.Contains(head, "\x12") || strings.HasPrefix(text, "node {"):
		return "this is a TensorFlow GraphDef; " + graphDef
	case strings.HasPrefix(text, "HloModule "):
		return "this is XLA's HLO text; turn it into MLIR with `xla-translate --hlo-text-to-mlir-hlo FILE`"
	case strings.HasPrefix(head, "\xff\xfe") || strings.HasPrefix(head, "\xfe\xff"):
		return "this text is in UTF-16; save it as UTF-8"
	}
	return ""
}
