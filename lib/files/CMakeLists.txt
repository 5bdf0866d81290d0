if(PKG_CONFIG_FOUND)
    pkg_check_modules(GPUCL_FORMATS json-c libpng minizip zlib)
    pkg_check_modules(GPUCL_HDF5 hdf5)
endif()
if(NOT GPUCL_FORMATS_FOUND)
    gpucl_skip("the files library" "pkg-config, json-c, libpng and minizip")
    return()
endif()

find_package(Threads REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.c json/*.c numpy/*.c png/*.c table/*.c)
if(GPUCL_HDF5_FOUND)
    file(GLOB hdf5_sources CONFIGURE_DEPENDS hdf5/*.c)
    list(FILTER hdf5_sources EXCLUDE REGEX "absent\\.c$")
    list(APPEND sources ${hdf5_sources} ../os/dynamic_library.c ../os/float_environment.c ../os/thread.c)
    # HDF5 is opened at run time, in the version whose headers were compiled.
    list(GET GPUCL_HDF5_LINK_LIBRARIES 0 hdf5_file)
    execute_process(COMMAND ${CMAKE_OBJDUMP} -p ${hdf5_file} OUTPUT_VARIABLE hdf5_headers)
    string(REGEX MATCH "SONAME +([^\n]+)" soname_line "${hdf5_headers}")
    set_property(SOURCE hdf5/library.c PROPERTY COMPILE_DEFINITIONS GPUCL_HDF5_SONAME="${CMAKE_MATCH_1}")
else()
    list(APPEND sources hdf5/absent.c)
    gpucl_skip("HDF5 and NetCDF files" "HDF5")
endif()

# The core library exports only its public API, so this one has its own copy of what it needs from base/ and os/.
add_library(gpucl_files_objects OBJECT ${sources} ../base/element.c)
target_include_directories(gpucl_files_objects PRIVATE ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/lib)
target_include_directories(gpucl_files_objects SYSTEM PRIVATE ${GPUCL_FORMATS_INCLUDE_DIRS} ${GPUCL_HDF5_INCLUDE_DIRS})

gpucl_add_libraries(gpucl_files gpucl_files_objects)
target_link_libraries(gpucl_files_shared PUBLIC gpucl::gpucl PRIVATE ${GPUCL_FORMATS_LINK_LIBRARIES} Threads::Threads ${CMAKE_DL_LIBS} m)
target_link_libraries(gpucl_files_static INTERFACE gpucl::static ${GPUCL_FORMATS_LIBRARIES})
set_target_properties(gpucl_files_shared PROPERTIES EXPORT_NAME files INSTALL_RPATH $ORIGIN)
set_target_properties(gpucl_files_static PROPERTIES EXPORT_NAME files_static)
add_library(gpucl::files ALIAS gpucl_files_shared)
add_library(gpucl::files_static ALIAS gpucl_files_static)

# For programs that are to run alone on another machine: the formats' own archives are linked in, where they exist.
add_library(gpucl_files_alone STATIC $<TARGET_OBJECTS:gpucl_files_objects>)
target_include_directories(gpucl_files_alone SYSTEM INTERFACE ${GPUCL_FORMATS_INCLUDE_DIRS})
target_link_libraries(gpucl_files_alone INTERFACE gpucl::static)
foreach(name ${GPUCL_FORMATS_LIBRARIES})
    find_library(GPUCL_ARCHIVE_${name} NAMES lib${name}.a ${name} HINTS ${GPUCL_FORMATS_LIBRARY_DIRS} REQUIRED)
    target_link_libraries(gpucl_files_alone INTERFACE ${GPUCL_ARCHIVE_${name}})
endforeach()

install(TARGETS gpucl_files_shared gpucl_files_static EXPORT gpucl-files-targets COMPONENT files)
install(FILES ${PROJECT_SOURCE_DIR}/include/gpucl/files.h ${PROJECT_SOURCE_DIR}/include/gpucl/gpucl_files.f90
    DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/gpucl COMPONENT files)
install(EXPORT gpucl-files-targets NAMESPACE gpucl:: DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/gpucl COMPONENT files)
