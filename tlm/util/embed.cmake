# Writes FILES into the C file OUTPUT as `const sl_embedded SYMBOL[]`. Run by sl_embed().
set(arrays "")
set(entries "")
set(index 0)
foreach(path ${FILES})
  file(READ ${path} hex HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${hex}")
  get_filename_component(name ${path} NAME_WLE)
  get_filename_component(file_name ${path} NAME)
  string(APPEND arrays "static const unsigned char file${index}[] = {${bytes}0};\n")
  string(APPEND entries
    "  {\"${name}\", \"${file_name}\", (const char *)file${index}, sizeof file${index} - 1},\n")
  math(EXPR index "${index} + 1")
endforeach()
file(WRITE ${OUTPUT}
  "#include \"tlm/util/text.h\"\n${arrays}const sl_embedded ${SYMBOL}[] = {\n${entries}  {0}};\n")
