MemcpyHtoD,0x00007f0000000000,4096
kernel-1.traceg

# a comment
cudaMalloc,0x10,4
kernel-2.traceg
ké 3.trace.gz
