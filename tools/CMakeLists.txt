# All of the command but main(), which says where a kernel runs.
file(GLOB sources CONFIGURE_DEPENDS *.c check/*.c posix/*.c windows/*.c)
list(FILTER sources EXCLUDE REGEX "main\\.c$")
add_library(gpucl_command STATIC ${sources})
gpucl_embed(gpucl_command ${CMAKE_CURRENT_SOURCE_DIR}/usage.txt)
target_include_directories(gpucl_command PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
# The libraries are linked in, so that the command can be copied alone to a cluster's nodes.
target_link_libraries(gpucl_command PUBLIC gpucl_files_alone)

add_executable(gpucl main.c ${GPUCL_UTF8_MANIFEST})
target_link_libraries(gpucl PRIVATE gpucl_command)
set_target_properties(gpucl PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

file(READ usage.txt usage)
string(REGEX REPLACE "^.*\n(The kernel:)" "\\1" options "${usage}")
string(REPLACE "-" "\\-" options "${options}")
configure_file(gpucl.1.in gpucl.1 @ONLY)

install(TARGETS gpucl)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/gpucl.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)

if(TARGET gpucl_mpi_static)
    add_executable(gpucl-mpi mpi/main.c mpi/job.c)
    target_link_libraries(gpucl-mpi PRIVATE gpucl_command gpucl::mpi_static)
    set_target_properties(gpucl-mpi PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
    install(TARGETS gpucl-mpi COMPONENT mpi)
endif()
