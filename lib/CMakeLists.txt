find_package(Threads REQUIRED)
if(APPLE)
    find_path(GPUCL_OPENCL_INCLUDE_DIR OpenCL/cl.h DOC "The OpenCL framework" REQUIRED)
else()
    find_path(GPUCL_OPENCL_INCLUDE_DIR CL/cl.h DOC "The folder that holds CL/cl.h" REQUIRED)
endif()
set(system_libraries Threads::Threads ${CMAKE_DL_LIBS} m)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.c)
list(FILTER sources EXCLUDE REGEX "^(files|mpi)/")
file(GLOB_RECURSE embedded_sources CONFIGURE_DEPENDS *.cl *.js)

add_library(gpucl_objects OBJECT ${sources})
gpucl_embed(gpucl_objects ${embedded_sources})
target_include_directories(gpucl_objects PUBLIC ${PROJECT_SOURCE_DIR}/include ${CMAKE_CURRENT_SOURCE_DIR})
target_include_directories(gpucl_objects SYSTEM PUBLIC ${GPUCL_OPENCL_INCLUDE_DIR})
target_link_libraries(gpucl_objects PUBLIC ${system_libraries})
# A fused multiply-add would change the answers of constant folding and of the C loop.
target_compile_options(gpucl_objects PRIVATE -ffp-contract=off)

# The C loop and the array operations are fast only if the compiler vectorises their loops.
list(FILTER sources INCLUDE REGEX "^(fallback|operations)/")
set_source_files_properties(${sources} PROPERTIES COMPILE_OPTIONS "-O3;-fno-math-errno;-fno-trapping-math")
# No answer of an FFT is exact, and fused multiply-adds make it both faster and closer.
list(FILTER sources INCLUDE REGEX "^operations/fft/host/")
set_property(SOURCE ${sources} APPEND PROPERTY COMPILE_OPTIONS -ffp-contract=fast)

gpucl_add_libraries(gpucl gpucl_objects)
target_link_libraries(gpucl_shared PRIVATE ${system_libraries})
target_link_libraries(gpucl_static INTERFACE ${system_libraries})
set_target_properties(gpucl_shared PROPERTIES EXPORT_NAME gpucl)
set_target_properties(gpucl_static PROPERTIES EXPORT_NAME static)
add_library(gpucl::gpucl ALIAS gpucl_shared)
add_library(gpucl::static ALIAS gpucl_static)

# For tests, which reach internal functions.
add_library(gpucl_internal STATIC EXCLUDE_FROM_ALL)
target_link_libraries(gpucl_internal PUBLIC gpucl_objects)
