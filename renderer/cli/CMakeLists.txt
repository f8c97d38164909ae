add_library(octavo_options STATIC EXCLUDE_FROM_ALL
  command_line.cpp misspelling.cpp options.cpp terminal.cpp)
target_link_libraries(octavo_options PUBLIC octavo_renderer CLI11::CLI11)

# Objects of their own, since the tests link them a second time to inject faults.
add_library(octavo_commands OBJECT EXCLUDE_FROM_ALL
  devices_command.cpp drawing_commands.cpp file_commands.cpp main.cpp)
target_link_libraries(octavo_commands PUBLIC octavo_options)

add_executable(octavo)
target_link_libraries(octavo PRIVATE octavo_commands)
if(NOT PROJECT_IS_TOP_LEVEL AND NOT OCTAVO_INSTALL)
  set_target_properties(octavo PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
