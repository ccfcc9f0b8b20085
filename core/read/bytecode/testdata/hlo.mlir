func.func @main(%x: tensor<1x4x2xf32>, %w: tensor<2x2x3xf32>, %i: tensor<2x1xi32>) -> tensor<2xf32> {
  %0 = stablehlo.convolution(%x, %w) dim_numbers = [b, 0, f]x[0, i, o]->[b, 0, f], window = {stride = [1], pad = [[0, 1]]}
    {batch_group_count = 1, feature_group_count = 1} : (tensor<1x4x2xf32>, tensor<2x2x3xf32>) -> tensor<1x4x3xf32>
  %1 = stablehlo.dot_general %0, %0, contracting_dims = [0, 1] x [0, 1], precision = [HIGHEST, DEFAULT]
    : (tensor<1x4x3xf32>, tensor<1x4x3xf32>) -> tensor<3x3xf32>
  %2 = "stablehlo.gather"(%1, %i) {slice_sizes = array<i64: 1, 3>, dimension_numbers = #stablehlo.gather<offset_dims = [1],
    collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 1>} : (tensor<3x3xf32>, tensor<2x1xi32>) -> tensor<2x3xf32>
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %3 = stablehlo.reduce(%2 init: %zero) applies stablehlo.add across dimensions = [1] : (tensor<2x3xf32>, tensor<f32>) -> tensor<2xf32>
  %4 = call @rest(%3) : (tensor<2xf32>) -> tensor<2xf32>
  return %4 : tensor<2xf32>
}
func.func private @rest(%x: tensor<2xf32>) -> tensor<2xf32> {
  %0 = stablehlo.tanh %x : tensor<2xf32>
  %1 = stablehlo.compare LT, %0, %x : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xi1>
  %2 = "stablehlo.collective_permute"(%0) {source_target_pairs = dense<[[0, 1]]> : tensor<1x2xi64>,
    channel_handle = #stablehlo.channel_handle<handle = 2, type = 0>} : (tensor<2xf32>) -> tensor<2xf32>
  %3 = stablehlo.custom_call @target(%2) {api_version = 2 : i32, called_computations = [@rest]} : (tensor<2xf32>) -> tensor<2xf32>
  return %3 : tensor<2xf32>
}
