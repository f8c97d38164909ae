# Puts kernels/program.cl of the folder ROOT into one string in the C++ file OUTPUT. Each file that it
# includes goes in once, before the first file that needs it.
function(embed name)
  get_property(seen GLOBAL PROPERTY embedded)
  if("${seen}" MATCHES "${name}")
    return()
  endif()
  set_property(GLOBAL APPEND PROPERTY embedded "${name}")
  file(READ "${ROOT}/${name}" content)
  string(REGEX MATCHALL "#include \"[^\"]+" includes "${content}")
  foreach(include IN LISTS includes)
    string(REPLACE "#include \"" "" included "${include}")
    embed("${included}")
  endforeach()
  string(REGEX REPLACE "#(include \"[^\"]+\"|pragma once)" "" content "${content}")
  file(APPEND "${OUTPUT}" "R\"opencl(\n#line 1 \"${name}\"\n${content})opencl\"\n")
endfunction()

file(WRITE "${OUTPUT}" "#include <string_view>\nnamespace octavo {\n"
                       "extern const std::string_view kKernelSource;\n"
                       "const std::string_view kKernelSource =\n")
embed(kernels/program.cl)
file(APPEND "${OUTPUT}" ";\n}\n")
