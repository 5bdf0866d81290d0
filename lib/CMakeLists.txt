find_package(Threads REQUIRED)
find_path(GPUCL_OPENCL_INCLUDE_DIR CL/cl.h DOC "The folder that holds CL/cl.h" REQUIRED)
set(system_libraries Threads::Threads ${CMAKE_DL_LIBS} m)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.c)
list(FILTER sources EXCLUDE REGEX "^mpi/")
file(GLOB_RECURSE opencl_sources CONFIGURE_DEPENDS *.cl)

add_library(gpucl_objects OBJECT ${sources})
gpucl_embed(gpucl_objects ${opencl_sources})
set_target_properties(gpucl_objects PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
target_include_directories(gpucl_objects PUBLIC ${PROJECT_SOURCE_DIR}/include ${CMAKE_CURRENT_SOURCE_DIR})
target_include_directories(gpucl_objects SYSTEM PUBLIC ${GPUCL_OPENCL_INCLUDE_DIR})
target_link_libraries(gpucl_objects PUBLIC ${system_libraries})
# A fused multiply-add would change the answers of constant folding and of the C loop.
target_compile_options(gpucl_objects PRIVATE -ffp-contract=off)

# The C loop is fast only if the compiler vectorises its loops over lanes.
list(FILTER sources INCLUDE REGEX "^fallback/")
set_source_files_properties(${sources} PROPERTIES COMPILE_OPTIONS "-O3;-fno-math-errno;-fno-trapping-math")

add_library(gpucl_shared SHARED $<TARGET_OBJECTS:gpucl_objects>)
target_link_libraries(gpucl_shared PRIVATE ${system_libraries})
target_link_options(gpucl_shared PRIVATE LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map)
set_target_properties(gpucl_shared PROPERTIES
    EXPORT_NAME gpucl VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})

# Visibility means nothing in an archive, so the objects become one whose internal names are local.
add_custom_command(
    OUTPUT gpucl.o
    COMMAND ${CMAKE_LINKER} -r --force-group-allocation -o gpucl.o $<TARGET_OBJECTS:gpucl_objects>
    COMMAND ${CMAKE_OBJCOPY} --localize-hidden --wildcard --keep-global-symbol=gpucl_* gpucl.o
    DEPENDS gpucl_objects $<TARGET_OBJECTS:gpucl_objects>
    COMMAND_EXPAND_LISTS VERBATIM)
add_library(gpucl_static STATIC gpucl.o)
target_link_libraries(gpucl_static INTERFACE ${system_libraries})
set_target_properties(gpucl_static PROPERTIES EXPORT_NAME static LINKER_LANGUAGE C)

foreach(library gpucl_shared gpucl_static)
    set_target_properties(${library} PROPERTIES OUTPUT_NAME gpucl)
    target_include_directories(${library} INTERFACE
        $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
endforeach()
add_library(gpucl::gpucl ALIAS gpucl_shared)
add_library(gpucl::static ALIAS gpucl_static)

# For tests, which reach internal functions.
add_library(gpucl_internal STATIC EXCLUDE_FROM_ALL)
target_link_libraries(gpucl_internal PUBLIC gpucl_objects)
