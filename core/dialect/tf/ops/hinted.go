package ops

import "github.com/passlens/passlens/core/opspec"

// hintedOps stand for the cells that a model has marked for TensorFlow Lite's converter.
var hintedOps = []opspec.Op{
	{Name: "tf.UnidirectionalSequenceLstm", Unregistered: true},
	{Name: "tf.UnidirectionalSequenceRnn", Unregistered: true},
}
