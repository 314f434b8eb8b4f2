// RUN: mlopt %s --run | FileCheck %s
// DEFINE: %{options} = bufferize-function-boundaries allow-return-allocs-from-loops
// RUN: mlopt %s --one-shot-bufferize="%{options}" --buffer-deallocation-pipeline --run | FileCheck %s
// RUN: mlopt %s --one-shot-bufferize="%{options} analysis-heuristic=top-down" --run | FileCheck %s
// RUN: mlopt %s --one-shot-bufferize="%{options} copy-before-write" --run | FileCheck %s
// RUN: mlopt %s --bufferize-pipeline --plan-memory --run | FileCheck %s

!t = tensor<4xi32>

func.func private @show(%t: !t) {
  %c0 = arith.constant 0 : index
  %pad = arith.constant -1 : i32
  %v = vector.transfer_read %t[%c0], %pad : !t, vector<4xi32>
  vector.print %v : vector<4xi32>
  return
}

func.func private @fresh() -> !t {
  %t = tensor.generate {
  ^bb0(%i: index):
    %n = arith.index_cast %i : index to i32
    tensor.yield %n : i32
  } : !t
  return %t : !t
}

// Each write must go to a new buffer, since the old tensor is shown last. That buffer needs the old contents.
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %x = arith.constant 70 : i32
  %four = vector.broadcast %x : i32 to vector<4xi32>
  %two = vector.broadcast %x : i32 to vector<2xi32>
  %mask = vector.create_mask %c1 : vector<4xi1>
  %old = call @fresh() : () -> !t
  %square = tensor.expand_shape %old [[0, 1]] output_shape [2, 2] : !t into tensor<2x2xi32>

  // CHECK: ( 70, 1, 2, 3 )
  %masked = vector.transfer_write %four, %old[%c0], %mask : vector<4xi32>, !t
  call @show(%masked) : (!t) -> ()

  // CHECK-NEXT: ( 70, 1, 2, 3 )
  %wrapped = vector.mask %mask { vector.transfer_write %four, %old[%c0] : vector<4xi32>, !t } : vector<4xi1> -> !t
  call @show(%wrapped) : (!t) -> ()

  // CHECK-NEXT: ( 70, 70, 2, 3 )
  %row = vector.transfer_write %two, %square[%c0, %c0] : vector<2xi32>, tensor<2x2xi32>
  %flat_row = tensor.collapse_shape %row [[0, 1]] : tensor<2x2xi32> into !t
  call @show(%flat_row) : (!t) -> ()

  // CHECK-NEXT: ( 70, 1, 2, 70 )
  %diagonal = linalg.generic {indexing_maps = [affine_map<(i) -> (i, i)>], iterator_types = ["parallel"]}
      outs(%square : tensor<2x2xi32>) {
  ^bb0(%unread: i32):
    linalg.yield %x : i32
  } -> tensor<2x2xi32>
  %flat_diagonal = tensor.collapse_shape %diagonal [[0, 1]] : tensor<2x2xi32> into !t
  call @show(%flat_diagonal) : (!t) -> ()

  // CHECK-NEXT: ( 70, 1, 70, 3 )
  %pair = tensor.splat %x : tensor<2xi32>
  %even = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (2 * i)>],
                          iterator_types = ["parallel"]} ins(%pair : tensor<2xi32>) outs(%old : !t) {
  ^bb0(%in: i32, %unread: i32):
    linalg.yield %in : i32
  } -> !t
  call @show(%even) : (!t) -> ()

  // CHECK-NEXT: ( 0, 1, 2, 3 )
  call @show(%old) : (!t) -> ()
  return
}
