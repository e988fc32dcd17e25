# Gives the targets sectorlab::sectorlab and sectorlab::dpi. Their paths are relative to this
# folder's real place, which is not where CMake finds it if it comes through /lib, a link to
# /usr/lib.
get_filename_component(sectorlab_folder "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
include("${sectorlab_folder}/sectorlabTargets.cmake")
unset(sectorlab_folder)
