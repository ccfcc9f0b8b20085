package read

import (
	"errors"
	"path"
	"regexp"
	"strings"
)

const (
	kerasAdvice = `in Python, keras.saving.load_model(FILE).export("FOLDER") writes a SavedModel, which opens here`
	onnxAdvice  = "after `pip install 'iree-base-compiler[onnx]'`, `iree-import-onnx FILE -o model.mlir` writes it as " +
		"MLIR, which opens here"
	onlyWeights = "which holds weights and no program"
)

// An ONNX model begins with its version, from 3 on, and then names its producer or goes straight to its graph.
var onnxHead = regexp.MustCompile(`\A\x08[\x03-\x1f][\x12\x1a\x22\x28\x32\x3a]`)

// refusal names the format of a model that Passlens does not read. It is nil for any other file.
func refusal(name, head string) error {
	const safetensorsSizeBytes = 8
	isZip, extension := isZip(head), path.Ext(name)
	switch {
	case isZip && (extension == ".keras" || strings.Contains(head, `"keras_version"`)):
		return errors.New("this is a Keras model (.keras), which Passlens does not read; " + kerasAdvice)
	case strings.HasPrefix(head, "\x89HDF\r\n"):
		return errors.New("this is an HDF5 file, which Passlens does not read; if it is a whole Keras model, " + kerasAdvice)
	case onnxHead.MatchString(head):
		return errors.New("this is an ONNX model, which Passlens does not read; " + onnxAdvice)
	case isZip && (strings.Contains(head, "/data.pkl") || extension == ".pt2"):
		return errors.New("this is a PyTorch file, which Passlens does not read; export the model to ONNX or to MLIR")
	case strings.HasPrefix(head, "GGUF"):
		return errors.New("this is a GGUF file, " + onlyWeights)
	case strings.Index(head, "\x00\x00\x00{\"") == safetensorsSizeBytes-3:
		return errors.New("this is a safetensors file, " + onlyWeights)
	}
	return nil
}
