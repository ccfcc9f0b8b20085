func.func @main(%x: tensor<1x4x4x1xf32>, %k: tensor<2x2x1x1xf32>, %m: tensor<4x4xf32>, %i: tensor<i32>, %s: tensor<2xui64>, %p: tensor<i1>) {
  %z = stablehlo.constant dense<0.0> : tensor<f32>
  %n = stablehlo.constant dense<3> : tensor<i32>
  %0 = stablehlo.convolution(%x, %k) dim_numbers = [b,0,1,f]x[0,1,i,o]->[b,0,1,f], window = {stride = [1, 1], pad = [[0, 1], [0, 1]], reverse = [0, 1]} {batch_group_count = 1 : i64, feature_group_count = 1 : i64} : (tensor<1x4x4x1xf32>, tensor<2x2x1x1xf32>) -> tensor<1x4x4x1xf32>
  %1 = mhlo.convolution(%x, %k) dim_numbers = [b,0,1,f]x[0,1,i,o]->[b,0,1,f], window = {reverse = [true, false]} {batch_group_count = 1 : i64, feature_group_count = 1 : i64} : (tensor<1x4x4x1xf32>, tensor<2x2x1x1xf32>) -> tensor<1x3x3x1xf32>
  %2 = stablehlo.dot_general %m, %m, contracting_dims = [1] x [0], precision = [HIGH, DEFAULT] : (tensor<4x4xf32>, tensor<4x4xf32>) -> tensor<4x4xf32>
  %3 = stablehlo.reduce(%2 init: %z) applies stablehlo.add across dimensions = [0] : (tensor<4x4xf32>, tensor<f32>) -> tensor<4xf32>
  %5 = mhlo.reduce(%2 init: %z) applies mhlo.maximum across dimensions = [0] {note} : (tensor<4x4xf32>, tensor<f32>) -> tensor<4xf32>
  %6 = stablehlo.while(%j = %i) : tensor<i32> attributes {note} cond {
    %c = stablehlo.compare LT, %j, %n, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %c : tensor<i1>
  } do {
    %d = stablehlo.add %j, %j : tensor<i32>
    stablehlo.return %d : tensor<i32>
  }
  %7 = stablehlo.slice %m [0:4:2, 1:2] : (tensor<4x4xf32>) -> tensor<2x1xf32>
  %8:2 = chlo.top_k(%3, k = 2) : tensor<4xf32> -> (tensor<2xf32>, tensor<2xi32>)
  %9:2 = mhlo.topk(%3, k = 2, largest = false) : tensor<4xf32> -> (tensor<2xf32>, tensor<2xi32>)
  %10:2 = "mhlo.rng_bit_generator"(%s) {rng_algorithm = #mhlo.rng_algorithm<PHILOX>} : (tensor<2xui64>) -> (tensor<2xui64>, tensor<2xui32>)
  %11 = stablehlo.custom_call @"a.b-c"(%m) {has_side_effect = false, api_version = 1 : i32, backend_config = ""} : (tensor<4x4xf32>) -> tensor<4x4xf32>
  %12 = stablehlo.cholesky %m, lower = false : tensor<4x4xf32>
  %13 = chlo.zeta %z, %z : tensor<f32>, tensor<f32> -> tensor<f32>
  %14 = chlo.broadcast_select %p, %m, %m : (tensor<i1>, tensor<4x4xf32>, tensor<4x4xf32>) -> tensor<4x4xf32>
  %15 = "mhlo.complex"(%z, %z) : (tensor<f32>, tensor<f32>) -> tensor<complex<f32>>
  %16 = "mhlo.create_token"() : () -> !mhlo.token
  %17 = "stablehlo.create_token"() : () -> !stablehlo.token
  %18 = "stablehlo.after_all"(%17, %17) : (!stablehlo.token, !stablehlo.token) -> !stablehlo.token
  %19 = "mhlo.after_all"(%16) : (!mhlo.token) -> !mhlo.token
  %20 = "mhlo.copy"(%m) : (tensor<4x4xf32>) -> tensor<4x4xf32>
  %21 = "mhlo.reduce_precision"(%m) {exponent_bits = 5 : i32, mantissa_bits = 2 : i32} : (tensor<4x4xf32>) -> tensor<4x4xf32>
  %22 = "mhlo.tuple"(%m, %z) : (tensor<4x4xf32>, tensor<f32>) -> tuple<tensor<4x4xf32>, tensor<f32>>
  %23 = "mhlo.dynamic_update_slice"(%m, %m, %i, %i) : (tensor<4x4xf32>, tensor<4x4xf32>, tensor<i32>, tensor<i32>) -> tensor<4x4xf32>
  %24 = "chlo.constant"() {value = dense<1.0> : tensor<f32>} : () -> tensor<f32>
  %25 = "stablehlo.gather"(%m, %i) {dimension_numbers = #stablehlo.gather<index_vector_dim = 0, start_index_map=[0], offset_dims = [0,1], collapsed_slice_dims = [],>, slice_sizes = array<i64: 1, 4>} : (tensor<4x4xf32>, tensor<i32>) -> tensor<1x4xf32>
  %26:3 = "stablehlo.batch_norm_training"(%m, %3, %3) {epsilon = 0.1 : f32, feature_index = 0 : i64} : (tensor<4x4xf32>, tensor<4xf32>, tensor<4xf32>) -> (tensor<4x4xf32>, tensor<4xf32>, tensor<4xf32>)
  %27 = "stablehlo.reduce"(%2, %z) ({ ^bb0(%a: tensor<f32>, %b: tensor<f32>): %r = stablehlo.add %b, %a : tensor<f32> stablehlo.return %r : tensor<f32> }) {dimensions = array<i64: 0>} : (tensor<4x4xf32>, tensor<f32>) -> tensor<4xf32>
  return
}
