func.func @main(%x: tensor<1x2xf32>) -> tensor<1x2xf32> {
  %w = "tf.Const"() {value = dense<[[1.0, 2.0], [3.0, 4.0]]> : tensor<2x2xf32>} : () -> tensor<2x2xf32>
  %0 = "tf.MatMul"(%x, %w) {transpose_b = true, device = ""} : (tensor<1x2xf32>, tensor<2x2xf32>) -> tensor<1x2xf32>
  %1 = stablehlo.compare GT, %0, %x : (tensor<1x2xf32>, tensor<1x2xf32>) -> tensor<1x2xi1>
  %2 = stablehlo.select %1, %0, %x : tensor<1x2xi1>, tensor<1x2xf32>
  return %2 : tensor<1x2xf32>
}
