# What `cmake --install` installs, and the Debian package of the same.
include(CMakePackageConfigHelpers)

set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/octavo")
install(TARGETS octavo)
install(TARGETS octavo_library EXPORT octavo INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(DIRECTORY renderer/api/octavo TYPE INCLUDE)
install(DIRECTORY scenes/examples DESTINATION "${CMAKE_INSTALL_DATADIR}/octavo")
install(DIRECTORY docs TYPE DOC)
install(FILES README.md CHANGELOG.md TYPE DOC)
# The library is shared and its header needs no other, so there are no dependencies to find.
install(EXPORT octavo NAMESPACE octavo:: FILE octavo-config.cmake DESTINATION "${package_dir}")
write_basic_package_version_file(octavo-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES "${PROJECT_BINARY_DIR}/octavo-config-version.cmake" DESTINATION "${package_dir}")

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The Octavo project")
set(CPACK_PACKAGE_DESCRIPTION
    "Voxelises meshes, point clouds and voxel models of any size inside a memory
cap, and renders them through OpenCL on a GPU or a CPU. This package has the
program, the C++ library and its header, and example scenes.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION graphics)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
# These two are loaded at run time, so dpkg-shlibdeps does not see them.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "pocl-opencl-icd | opencl-icd")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS liblaszip8)
include(CPack)
