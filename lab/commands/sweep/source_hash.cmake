# Gives sl_lab `lab_source_hash`, a hash of every source file that a sweep's rows depend on. A change
# to one of them recompiles only that one line. The build runs this file again as a script.
if(CMAKE_SCRIPT_MODE_FILE)
  foreach(path ${FILES})
    file(SHA256 ${path} hash)
    string(APPEND hashes ${hash})
  endforeach()
  string(SHA256 hash "${hashes}")
  file(WRITE ${OUTPUT} "const char lab_source_hash[] = \"${hash}\";\n")
  return()
endif()

set(patterns "")
foreach(folder tlm models rtl bridges lab)
  foreach(suffix c h cpp sv f gpu kernel)
    list(APPEND patterns ${PROJECT_SOURCE_DIR}/${folder}/*.${suffix})
  endforeach()
endforeach()
file(GLOB_RECURSE hashed RELATIVE ${PROJECT_SOURCE_DIR} CONFIGURE_DEPENDS ${patterns})
list(TRANSFORM hashed PREPEND ${PROJECT_SOURCE_DIR}/ OUTPUT_VARIABLE hashed_paths)
set(output ${CMAKE_CURRENT_BINARY_DIR}/source_hash.c)
add_custom_command(OUTPUT ${output} DEPENDS ${hashed_paths} ${CMAKE_CURRENT_LIST_FILE} VERBATIM
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=${output} "-DFILES=${hashed}" -P ${CMAKE_CURRENT_LIST_FILE})
target_sources(sl_lab PRIVATE ${output})
