# Run by CPack on the files of the package: what Debian's policy wants beyond an installation.
set(share ${CPACK_TEMPORARY_DIRECTORY}${CPACK_PACKAGING_INSTALL_PREFIX}/share)
if(EXISTS ${share}/man/man1/sectorlab.1)
  execute_process(COMMAND gzip -9n ${share}/man/man1/sectorlab.1 COMMAND_ERROR_IS_FATAL ANY)
endif()
file(READ ${share}/doc/sectorlab/LICENSE licence)
file(WRITE ${share}/doc/sectorlab/copyright "${licence}
Where the build has them, the program also holds code of Verilator's run-time
library (LGPL-3.0 or Artistic-2.0) and of GTKWave's libfst (MIT), with FastLZ
(MIT) and LZ4 (BSD-2-Clause). See /usr/share/doc/verilator/copyright and
/usr/share/common-licenses/LGPL-3.
")
