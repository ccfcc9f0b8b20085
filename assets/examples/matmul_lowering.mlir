// The product of a 2x3 and a 3x4 matrix, on tensors.
func.func @main(%a: tensor<2x3xf32>, %b: tensor<3x4xf32>) -> tensor<2x4xf32> {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : tensor<2x4xf32>
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : tensor<2x4xf32>) -> tensor<2x4xf32>
  %product = linalg.matmul ins(%a, %b : tensor<2x3xf32>, tensor<3x4xf32>)
                           outs(%zeros : tensor<2x4xf32>) -> tensor<2x4xf32>
  return %product : tensor<2x4xf32>
}
