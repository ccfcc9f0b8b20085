package hlo

import (
	"fmt"
	"path"
	"slices"

	"github.com/passlens/passlens/core/analysis"
	"github.com/passlens/passlens/core/dialect/funcs"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
)

var StableHLOInsertCalibrationStatisticsSaver = pass.Pass{
	Name: "stablehlo-insert-calibration-statistics-saver", Class: "InsertCalibrationStatisticsSaverPass",
	On: pass.Module, Run: insertSavers,
	Summary: "Save what the calibration ops measure",
	Doc: `Each region with tf.CustomAggregator ops gets an op that writes their ranges and histograms to a file. Control
		flow around it stops being stateless, or the runtime could skip it.`,
	Options: []pass.Option{
		{Name: "calibration-data-dir", Help: "The folder of the files"},
		{Name: "aggregator-ops-to-ignore", Kind: pass.ListOption, Help: "The ids of aggregators to leave out"},
	},
	Example: `
func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0:4 = "tf.CustomAggregator"(%x) {id = "input", calibration_method = 1 : i32, num_bins = 0 : i32, min_percentile = 0.0 : f32, max_percentile = 0.0 : f32} : (tensor<4xf32>) -> (tensor<4xf32>, tensor<f32>, tensor<f32>, tensor<0xi64>)
  return %0#0 : tensor<4xf32>
}`,
}

const saver = "tf.CalibrationStatisticsSaver"

func insertSavers(c *pass.Context, module *ir.Op) error {
	c.Otherwise(module, "save statistics", "it is no CustomAggregator, and no stateless op that leads to one")
	for _, fn := range funcs.In(module) {
		files := 0
		for _, op := range slices.Collect(fn.WalkPost()) {
			for _, region := range op.Regions() {
				if insertSaver(c, region, path.Join(c.String("calibration-data-dir"), fmt.Sprintf("%s_%d.pb", funcs.Name(fn), files))) {
					files++
				}
			}
		}
	}
	symbols := analysis.SymbolsOf(module)
	saves := func(op *ir.Op) bool { return len(op.Find(saver)) > 0 }
	for op := range module.Walk() {
		if op.Attr("is_stateless").Bool() && slices.ContainsFunc(append(symbols.Reachable(op), op), saves) {
			c.Rewrite("mark as stateful", op)
			op.SetAttr("is_stateless", ir.Bool(false))
		}
	}
	return nil
}

func insertSaver(c *pass.Context, region *ir.Region, file string) bool {
	if region.Entry() == nil {
		return false
	}
	aggregators := slices.DeleteFunc(region.Entry().OpList(), func(op *ir.Op) bool {
		return !op.Is("tf.CustomAggregator") || slices.Contains(c.List("aggregator-ops-to-ignore"), op.Attr("id").Str()) &&
			!c.Decline(op, "save statistics", "its id is in aggregator-ops-to-ignore")
	})
	if len(aggregators) == 0 {
		return false
	}
	c.Rewrite("save statistics", aggregators...)
	var measures []*ir.Value
	var ids, methods []*ir.Attr
	for _, op := range aggregators {
		measures = append(measures, op.Results()[1:]...)
		ids, methods = append(ids, ir.String(op.Attr("id").Str())), append(methods, ir.Int32(op.Attr("calibration_method").Int()))
	}
	ir.Before(region.Entry().Last()).Op(saver, measures, nil,
		ir.Named("output_file_path", ir.String(file)), ir.Named("ids", ir.Array(ids...)), ir.Named("calibration_methods", ir.Array(methods...)))
	return true
}
