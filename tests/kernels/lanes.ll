; What OpenCL C cannot say: a masked gather and scatter.
target triple = "spir64"

declare <4 x i32> @llvm.masked.gather.v4i32.v4p1(<4 x ptr addrspace(1)>, i32, <4 x i1>, <4 x i32>)
declare void @llvm.masked.scatter.v4i32.v4p1(<4 x i32>, <4 x ptr addrspace(1)>, i32, <4 x i1>)

define spir_kernel void @lanes(ptr addrspace(1) %a, ptr addrspace(1) %b) {
  %from = getelementptr i32, ptr addrspace(1) %a, <4 x i64> <i64 0, i64 2, i64 4, i64 6>
  %to = getelementptr i32, ptr addrspace(1) %b, <4 x i64> <i64 1, i64 3, i64 5, i64 7>
  %some = call <4 x i32> @llvm.masked.gather.v4i32.v4p1(<4 x ptr addrspace(1)> %from, i32 4,
      <4 x i1> <i1 1, i1 0, i1 1, i1 0>, <4 x i32> zeroinitializer)
  call void @llvm.masked.scatter.v4i32.v4p1(<4 x i32> %some, <4 x ptr addrspace(1)> %to, i32 4,
      <4 x i1> <i1 0, i1 1, i1 1, i1 0>)
  ret void
}
