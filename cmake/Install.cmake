# Everything is found by relative paths, so an installed tree is right under any prefix and may be moved.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/weft)

install(TARGETS weft weft-prover)
install(TARGETS weft_library EXPORT weft INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/weft TYPE INCLUDE)
install(FILES LICENSE TYPE DOC RENAME copyright)
install(DIRECTORY docs/ TYPE DOC)

install(EXPORT weft NAMESPACE weft:: FILE weft-config.cmake DESTINATION ${package_dir})
write_basic_package_version_file(weft-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/weft-config-version.cmake DESTINATION ${package_dir})

file(RELATIVE_PATH pc_to_headers ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/weft.pc.in weft.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/weft.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

# The manifest stays out of the loader's own folders, so that no program gets Weft in place of its GPU unasked.
install(TARGETS weft_icd DESTINATION ${CMAKE_INSTALL_LIBDIR}/weft)
file(RELATIVE_PATH to_driver ${CMAKE_INSTALL_FULL_DATADIR}/weft ${CMAKE_INSTALL_FULL_LIBDIR}/weft)
file(READ ${PROJECT_BINARY_DIR}/weft_icd.json manifest)
string(REPLACE "\"./" "\"${to_driver}/" manifest "${manifest}")
file(CONFIGURE OUTPUT installed/weft_icd.json CONTENT "${manifest}" @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/installed/weft_icd.json DESTINATION ${CMAKE_INSTALL_DATADIR}/weft)

if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The Weft maintainers")
set(CPACK_PACKAGE_DESCRIPTION "A shader compiler with a Vulkan driver, a command and a C++ library.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS libvulkan1)  # which loads the driver, and so is not among the libraries linked
include(CPack)
