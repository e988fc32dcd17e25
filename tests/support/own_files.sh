# shellcheck shell=bash
# Stands in for the files that the reader of the manual brings: a trace, exports, a GPGPU-Sim
# config, labelled addresses and a module. It runs in an empty folder.

sectorlab trace copy -o traces
cp traces/kernel-1.traceg traces/kernel-3.traceg
xz traces/kernel-3.traceg
sectorlab trace copy -o traces/bfs

export_of() {
  echo 'ID,Kernel Name,lts__t_sectors_srcunit_tex_op_write.sum,gpc__cycles_elapsed.avg'
  echo "0,$1,$2,$3"
}
export_of copy 256 3000 >counters.csv
export_of copy 256 3000 >app.csv
export_of add 250000 60000 >add.csv
export_of copy 25600 8000 >stream.csv
{
  printf 'ID,Kernel Name'
  printf ',device__attribute_%s' compute_capability_{major,minor} multiprocessor_count \
    l2_cache_size global_memory_bus_width clock_rate memory_clock_rate ecc_enabled
  printf '\n0,copy,8,6,68,5242880,320,1710000,9501000,0\n'
} >export.csv

cat >gpgpusim.config <<'EOF'
-gpgpu_n_clusters 2
-gpgpu_n_mem 2
-gpgpu_shader_registers 65536
-gpgpu_cache:dl1 S:4:128:64,L:T:m:L:L,A:300:40,12:0,32
-gpgpu_cache:dl2_texture_only 0
EOF

echo address,group >sets.csv
for ((i = 0, line = 1; i < 200; i++, line = (line * 1103515245 + 12345) % 2147483648)); do
  echo "$((line >> 16 << 7)),$(((line >> 16 ^ line >> 20) & 3))"
done >>sets.csv

sectorlab starter arbiter >my_arbiter.sv
