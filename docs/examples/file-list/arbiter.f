// An arbiter in several files, as a project keeps them: each winner may keep the bank for a burst.
//
//   export COMMON=$PWD/common
//   sectorlab verify arbiter --rtl-filelist arbiter.f --contract
//   sectorlab run gather --rtl-filelist arbiter=arbiter.f --rtl-define arbiter=BURST_GRANTS=8
//   sectorlab cost arbiter --rtl-filelist arbiter.f

+incdir+include
+define+BURST_GRANTS=4

-F ${COMMON}/common.f

rtl/burst_pkg.sv
rtl/burst_arbiter.sv
