b0:
  move          ymm0, {0x4}
  move          ymm1, {0x0 0x1 0x2 0x3 0x4 0x5 0x6 0x7}
  vpcmpgtd      ymm0, ymm0, ymm1
  vmovmskps     ebx, ymm0
  cmp           ebx, 0
  setne         ebx
  load.8        rbp, [rdi+0]
  load.8        rdi, [rbp+0]
  load.4        r8d, [rdi+8]
  add           r8d, r8d, 4
  mov           r9d, 4
  cmp           r8d, 4
  cmovae        r8d, r9d, r8d
  add           r8d, r8d, -4
  shr           r8d, r8d, 2
  move          ymm2, {0x2}
  vpcmpgtd      ymm2, ymm2, ymm1
  vmovmskps     r9d, ymm2
  cmp           r9d, 0
  setne         r9d
  vpcmpeqd      ymm3, ymm1, {0x0}
  vpand         ymm3, ymm3, ymm0
  vmovmskps     r11d, ymm3
  cmp           r11d, 0
  setne         r11d
  load.8        rbp, [rbp+32]
  load.4        r12d, [rbp+8]
  add           r12d, r12d, 4
  mov           r13d, 4
  cmp           r12d, 4
  cmovae        r12d, r13d, r12d
  add           r12d, r12d, -4
  shr           r12d, r12d, 2
  vmov_to_xmm   ymm4, r8d
  vpbroadcastd  ymm4, ymm4
  load.8        rdi, [rdi+0]
  load.8        rbp, [rbp+0]
b1:  ; loop
  cmp           ebx, 0
  je            b16
b2:
  shl           r8d, r10d, 2
  shl           r13d, r10d, 4
  vmov_to_xmm   ymm5, r8d
  vpbroadcastd  ymm5, ymm5
  vpaddd        ymm5, ymm1, ymm5
  vpmaxud       ymm6, ymm5, ymm4
  vpcmpeqd      ymm5, ymm6, ymm5
  vpandn        ymm5, ymm5, ymm0
  movsxd        r13, r13
  vmaskmovps    ymm5, ymm5, [rdi+r13+0]
  vload.32      ymm6, [rsi+0]
  vblendvps     ymm5, ymm6, ymm5, ymm0
  vstore.32     [rsi+0], ymm5
  cmp           r9d, 0
  je            b5
b3:
  vload.32      ymm5, [rsi+0]
  vaddps        ymm5, ymm5, [rsi+8]
  vload.32      ymm6, [rsi+0]
  vblendvps     ymm5, ymm6, ymm5, ymm2
  vstore.32     [rsi+0], ymm5
b5:
  cmp           r11d, 0
  je            b8
b6:
  vload.32      ymm5, [rsi+0]
  vaddps        ymm5, ymm5, [rsi+4]
  vload.32      ymm6, [rsi+0]
  vblendvps     ymm5, ymm6, ymm5, ymm3
  vstore.32     [rsi+0], ymm5
b8:
  cmp           r11d, 0
  je            b16
b9:
  cmp           r10d, r12d
  vpbroadcastd  ymm5, [rsi+0]
  jae           b16
b10:
  movsxd        r8, r8
  vstore.4      [rbp+r8+0], ymm5
b16:
  sub           r8d, ecx, r10d
  cmp           r8d, 1
  jbe           b21
b19:
  add           r10d, r10d, 1
  jmp           b1
b21:
  ret
