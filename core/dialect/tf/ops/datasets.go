package ops

// datasetOps are those whose result is the handle of a dataset.
func datasetOps(s *specs) {
	s.add(`BatchDatasetV2 CacheDatasetV2 FinalizeDataset FlatMapDataset GeneratorDataset MapAndBatchDataset MapDataset
		ModelDataset OptimizeDatasetV2 ParallelMapDataset ParallelMapDatasetV2 PrefetchDataset RangeDataset
		RepeatDataset ShuffleAndRepeatDatasetV2 ShuffleDatasetV2 ShuffleDatasetV3 TakeDataset
		TakeWhileDataset TensorSliceDataset`,
		spec{Infer: scalar})
}
