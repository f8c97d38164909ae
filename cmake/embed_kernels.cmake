# Joins the files in SOURCES into one string in the C++ file OUTPUT.
set(text "")
foreach(source IN LISTS SOURCES)
  file(READ "${source}" content)
  get_filename_component(name "${source}" NAME)
  string(APPEND text "R\"opencl(\n#line 1 \"${name}\"\n${content})opencl\"\n")
endforeach()
file(WRITE "${OUTPUT}" "#include <string_view>\nnamespace octavo {\n"
                       "extern const std::string_view kKernelSource;\n"
                       "const std::string_view kKernelSource =\n${text};\n}\n")
