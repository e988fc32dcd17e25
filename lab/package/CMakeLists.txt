# What `cmake --install` installs, and the Debian package of it. All of it can be moved.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
set(source ${PROJECT_SOURCE_DIR})
set(binary ${CMAKE_CURRENT_BINARY_DIR})

install(TARGETS sectorlab)
install(TARGETS sl_shared sl_dpi_shared EXPORT package INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY ${source}/bridges/api/include/ ${source}/bridges/systemc/include/
                  ${source}/bridges/dpi/include/ TYPE INCLUDE)
install(DIRECTORY ${source}/rtl DESTINATION ${CMAKE_INSTALL_DATADIR}/sectorlab)
install(DIRECTORY ${source}/docs TYPE DOC PATTERN build EXCLUDE)
install(FILES ${source}/README.md ${source}/CHANGELOG.md ${source}/LICENSE TYPE DOC)
install(FILES completion.bash RENAME sectorlab
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/sectorlab)
install(EXPORT package NAMESPACE sectorlab:: FILE sectorlabTargets.cmake DESTINATION ${package_folder})
write_basic_package_version_file(sectorlabConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES sectorlabConfig.cmake ${binary}/sectorlabConfigVersion.cmake
        DESTINATION ${package_folder})

file(RELATIVE_PATH include_from_lib ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
set(data ${CMAKE_INSTALL_FULL_DATADIR}/sectorlab)
file(RELATIVE_PATH data_from_lib ${CMAKE_INSTALL_FULL_LIBDIR} ${data})
file(RELATIVE_PATH lib_from_python ${data}/python ${CMAKE_INSTALL_FULL_LIBDIR})
foreach(name sectorlab sectorlab-dpi)
  configure_file(${name}.pc.in ${name}.pc @ONLY)
  install(FILES ${binary}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endforeach()
configure_file(${source}/bridges/dpi/sectorlab_dpi.py sectorlab_dpi.py @ONLY)
install(FILES ${binary}/sectorlab_dpi.py DESTINATION ${CMAKE_INSTALL_DATADIR}/sectorlab/python)

add_custom_target(installable ALL)
add_dependencies(installable sectorlab sl_shared sl_dpi_shared)
if(NOT CMAKE_CROSSCOMPILING) # the program writes its own page, and another the DPI-C modules
  add_custom_command(OUTPUT sectorlab.1 DEPENDS sectorlab manual.cmake sectorlab.1.in VERBATIM
    COMMAND ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:sectorlab> -DVERSION=${PROJECT_VERSION}
            -DOUTPUT=sectorlab.1 -P ${CMAKE_CURRENT_SOURCE_DIR}/manual.cmake)
  target_sources(installable PRIVATE ${binary}/sectorlab.1)
  install(FILES ${binary}/sectorlab.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)

  add_executable(write_dpi_modules dpi/main.c)
  sl_own_code(write_dpi_modules)
  target_link_libraries(write_dpi_modules PRIVATE sl_dpi)
  set_target_properties(write_dpi_modules PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${binary})
  set(modules ${binary}/sectorlab_dpi_modules.sv)
  add_custom_command(OUTPUT ${modules} DEPENDS write_dpi_modules VERBATIM
    COMMAND write_dpi_modules ${modules})
  target_sources(installable PRIVATE ${modules})
  install(FILES ${modules} DESTINATION ${CMAKE_INSTALL_DATADIR}/sectorlab/rtl/dpi)
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "Local build <nobody@sectorlab.invalid>"
    CACHE STRING "The maintainer that the Debian package names")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "transaction-level model of an NVIDIA GPU's memory path")
set(CPACK_PACKAGE_DESCRIPTION
"It runs Accel-Sim traces or small kernel files through L1, L2 and DRAM, and
reports Nsight Compute's counters. Four of its blocks also run in Verilog, as
can your own. This package has the program, the C library and its headers, the
SystemC bridge, the Verilog, the DPI-C package and the manual.")
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_SOURCE_DIR}/debian.cmake)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION electronics)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "bash-completion, libsystemc-dev, python3, slurm-client")
if(SECTORLAB_VERILATOR)
  # A user's module, and a size of ours that is not built in, is compiled when it is first used.
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "verilator (>= 5), g++")
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "gtkwave, yosys")
endif()
include(CPack)
