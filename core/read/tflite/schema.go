package tflite

import (
	_ "embed"
	"strconv"
	"strings"
	"sync"
)

// The slots of the tables that make up a model.
const (
	modelVersion, modelOperatorCodes, modelSubgraphs, modelDescription = 0, 1, 2, 3
	modelBuffers, modelMetadata, modelSignatures                       = 4, 6, 7

	codeOldBuiltin, codeCustom, codeBuiltin = 0, 1, 3
	bufferData, bufferOffset, bufferSize    = 0, 1, 2
	metadataName, metadataBuffer            = 0, 1

	signatureInputs, signatureOutputs, signatureKey, signatureSubgraph = 0, 1, 2, 4
	aliasName, aliasTensor                                             = 0, 1

	subgraphTensors, subgraphInputs, subgraphOutputs, subgraphOperators, subgraphName = 0, 1, 2, 3, 4

	operatorCode, operatorInputs, operatorOutputs, operatorOptions, operatorCustomOptions = 0, 1, 2, 3, 5
	operatorIntermediates, operatorCustomOffset, operatorCustomSize, operatorOptions2     = 8, 9, 10, 11

	tensorShape, tensorType, tensorBuffer, tensorName, tensorQuantization, tensorIsVariable = 0, 1, 2, 3, 4, 5
	tensorSparsity, tensorShapeSignature, tensorHasRank, tensorVariants                     = 6, 7, 8, 9
	variantShape, variantType, variantHasRank                                               = 0, 1, 2

	quantMin, quantMax, quantScale, quantZeroPoint, quantDetails, quantDimension = 0, 1, 2, 3, 4, 6

	sparsityOrder, sparsityBlockMap, sparsityDimensions                 = 0, 1, 2
	dimensionFormat, dimensionSize, dimensionSegments, dimensionIndices = 0, 1, 2, 4
)

// core/dialect/generate/tflite.py writes the table, and describes its notation.
//
//go:embed schema.tsv
var schemaTable string

// schemaRows gives the cases of each enum and the fields of each table of options.
var schemaRows = sync.OnceValue(func() map[string][]string {
	rows := map[string][]string{}
	for line := range strings.Lines(schemaTable) {
		words := strings.Fields(line)
		rows[words[1]] = words[2:]
	}
	return rows
})

// caseName returns that of a value of an enum, or "" for one that is newer than the table.
func caseName(enum string, value int64) string {
	if cases := schemaRows()[enum]; value >= 0 && value < int64(len(cases)) {
		return cases[value]
	}
	return ""
}

// optionField is a field of a table of options.
type optionField struct {
	name, kind, enum string
	slot             int
	isVector         bool
	missing          int64
}

var storedAs = map[string]number{"bool": u8, "i8": i8, "u8": u8, "i32": i32, "u32": u32, "i64": i64, "f32": u32}

func fieldsOf(options string) (fields []optionField) {
	for slot, text := range schemaRows()[options] {
		name, kind, isUsed := strings.Cut(text, ":")
		if !isUsed {
			continue
		}
		field := optionField{name: name, slot: slot, isVector: kind[0] == '['}
		kind, missing, _ := strings.Cut(strings.Trim(kind, "[]"), "=")
		field.kind, field.enum, _ = strings.Cut(kind, "/")
		field.missing, _ = strconv.ParseInt(missing, 10, 64) // without a default it is 0
		fields = append(fields, field)
	}
	return fields
}
