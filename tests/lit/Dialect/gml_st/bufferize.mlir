// RUN: mlopt %s --run | FileCheck %s
// RUN: mlopt %s --hlo-one-shot-bufferize --convert-gml-st-to-scf --run | FileCheck %s
// RUN: mlopt %s --computeop-and-func-bufferize --gml-tiled-loop-bufferize --final-bufferize --verify-semantics > %t
// RUN: not grep -e "tensor<" -e mhlo %t
// RUN: mlopt %t --run | FileCheck %s

func.func private @show(%t: tensor<?x?xi32>) {
  %c0 = arith.constant 0 : index
  %pad = arith.constant -1 : i32
  %v = vector.transfer_read %t[%c0, %c0], %pad : tensor<?x?xi32>, vector<2x3xi32>
  vector.print %v : vector<2x3xi32>
  return
}

!t = tensor<2x3xi32>
!row = tensor<1x3xi32>

func.func private @show_static(%t: !t) {
  %vague = tensor.cast %t : !t to tensor<?x?xi32>
  call @show(%vague) : (tensor<?x?xi32>) -> ()
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %x = arith.constant 70 : i32
  %digits = arith.constant dense<[[0, 1, 2], [3, 4, 5]]> : !t
  %own = tensor.insert %x into %digits[%c0, %c0] : !t

  // CHECK: ( ( 140, 2, 4 ), ( 6, 8, 10 ) )
  %doubled = gml_st.loop (%i) = (%c0) to (%c2) step (%c1) ins (%in = %own: !t) outs (%out = %own: !t) {
    %from = tensor.extract_slice %in[%i, 0] [1, 3] [1, 1] : !t to !row
    %to = tensor.extract_slice %out[%i, 0] [1, 3] [1, 1] : !t to !row
    %sum = linalg.add ins(%from, %from : !row, !row) outs(%to : !row) -> !row
    %next = tensor.insert_slice %sum into %out[%i, 0] [1, 3] [1, 1] : !row into !t
    gml_st.yield %next : !t
  }
  call @show_static(%doubled) : (!t) -> ()

  // The tile that is written is not the one that was taken.
  // CHECK-NEXT: ( ( 70, 1, 2 ), ( 70, 70, 70 ) )
  %moved = gml_st.loop (%i) = (%c0) to (%c1) step (%c1) outs (%out = %own: !t) iterators["reduction"] {
    %first = tensor.extract_slice %out[0, 0] [1, 3] [1, 1] : !t to !row
    %filled = linalg.fill ins(%x : i32) outs(%first : !row) -> !row
    %next = tensor.insert_slice %filled into %out[1, 0] [1, 3] [1, 1] : !row into !t
    gml_st.yield %next : !t
  }
  call @show_static(%moved) : (!t) -> ()

  // The first pass skips the forall, so it must skip the insertion too.
  // CHECK-NEXT: ( ( 3, 4, 5 ), ( 3, 4, 5 ) )
  %last = tensor.extract_slice %digits[1, 0] [1, 3] [1, 1] : !t to !row
  %spread = gml_st.loop (%i) = (%c0) to (%c1) step (%c1) outs (%out = %own: !t) {
    %next = scf.forall (%j) in (2) shared_outs(%shared = %out) -> !t {
      scf.forall.in_parallel {
        tensor.parallel_insert_slice %last into %shared[%j, 0] [1, 3] [1, 1] : !row into !t
      }
    }
    gml_st.yield %next : !t
  }
  call @show_static(%spread) : (!t) -> ()

  // CHECK-NEXT: ( ( 70, 1, 2 ), ( 3, 4, 5 ) )
  call @show_static(%own) : (!t) -> ()
  return
}
