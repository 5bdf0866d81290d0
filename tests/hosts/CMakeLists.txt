# Tests of what differs between hosts. They need no Criterion, so they also run under an emulator.

include_directories(..)
find_package(Threads REQUIRED)

add_executable(test_hosts_system system.c)
target_link_libraries(test_hosts_system PRIVATE gpucl::files Threads::Threads m)
if(WIN32)
    # A DLL is sought beside the program.
    add_custom_command(TARGET test_hosts_system POST_BUILD
        COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_RUNTIME_DLLS:test_hosts_system> . COMMAND_EXPAND_LISTS)
endif()
gpucl_add_test(hosts.system test_hosts_system)

add_executable(test_hosts_cache cache.c)
target_link_libraries(test_hosts_cache PRIVATE gpucl_internal)
gpucl_add_test(hosts.cache test_hosts_cache cache/in/a/folder)

set(command ${CMAKE_CROSSCOMPILING_EMULATOR} $<TARGET_FILE:gpucl>)
list(JOIN command $<SEMICOLON> command)
gpucl_add_test(hosts.command ${CMAKE_COMMAND} -DCOMMAND=${command} -P ${CMAKE_CURRENT_SOURCE_DIR}/command.cmake)

if(NOT CRITERION_FOUND)
    file(GLOB cases CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tests/dialect/*.js)
    add_executable(test_hosts_dialect dialect.c ../dialect/cases.c)
    target_link_libraries(test_hosts_dialect PRIVATE gpucl_internal)
    gpucl_add_test(dialect_c_loop test_hosts_dialect fallback 1 ${cases})
    gpucl_add_test(dialect_cpu test_hosts_dialect cpu 40 ${cases})
endif()
