# Says that `what` is not built for want of `dependency`. A strict build skips nothing, unless it is for
# another host, which has few libraries here.
function(gpucl_skip what dependency)
    if(GPUCL_STRICT AND NOT CMAKE_CROSSCOMPILING)
        message(SEND_ERROR "gpucl: cannot build ${what} without ${dependency}")
    else()
        message(STATUS "gpucl: skipping ${what}, which needs ${dependency}")
    endif()
endfunction()

# Compiles the text of each file NAME.EXT into `target` as `const char NAME_EXT[]`.
function(gpucl_embed target)
    file(GLOB_RECURSE dialect_sources CONFIGURE_DEPENDS *.js)
    foreach(file ${ARGN} ${dialect_sources})
        cmake_path(GET file FILENAME name)
        string(MAKE_C_IDENTIFIER ${name} symbol)
        set(source ${CMAKE_CURRENT_BINARY_DIR}/embedded/${symbol}.c)
        set(script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/Embed.cmake)
        add_custom_command(
            OUTPUT ${source}
            COMMAND ${CMAKE_COMMAND} -DINPUT=${file} -DOUTPUT=${source} -DSYMBOL=${symbol} -P ${script}
            DEPENDS ${file} ${script}
            VERBATIM)
        target_sources(${target} PRIVATE ${source})
    endforeach()
endfunction()

# Sets `out` to the files of lib/os/ that have these names, for every system.
function(gpucl_os_sources out)
    list(TRANSFORM ARGN REPLACE ".+" "${PROJECT_SOURCE_DIR}/lib/os/\\0.c")
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${ARGN})
    set(${out} ${sources} PARENT_SCOPE)
endfunction()

# Adds a test to ctest. It cannot pass by falling back to the C loop, and a leak fails it.
# A name that ends in .long is a long sweep, which scripts/test runs only with --all.
function(gpucl_add_test name)
    # CMake itself puts the emulator only before a target that is the command's first word.
    if(CMAKE_CROSSCOMPILING_EMULATOR)
        list(TRANSFORM ARGN REPLACE "^\\$<TARGET_FILE:" "${CMAKE_CROSSCOMPILING_EMULATOR};\\0")
    endif()
    add_test(NAME ${name} COMMAND ${ARGN})
    set(environment
        GPUCL_REQUIRE_OPENCL=1
        XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/cache
        # clang 14 misjudges where a loaded driver's thread-local storage is, and its leak check then crashes.
        ASAN_OPTIONS=abort_on_error=1:allocator_may_return_null=1:intercept_tls_get_addr=0
        LSAN_OPTIONS=suppressions=${PROJECT_SOURCE_DIR}/tests/leaks.supp:print_suppressions=0
        UBSAN_OPTIONS=abort_on_error=1:print_stacktrace=1
        TSAN_OPTIONS=abort_on_error=1:halt_on_error=1:allocator_may_return_null=1)
    # A forced schedule never gives way to the next, so a generated program that does not build fails the test.
    # The tests of giving way and of tuning need the choice, and check GPUCL_BUILD_FAILURES instead.
    if(NOT name MATCHES "^api")
        list(APPEND environment GPUCL_SCHEDULE=0)
    endif()
    set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}" TIMEOUT 2400)
    if(name MATCHES "\\.long$")
        # The cost starts it early, so that no core is left idle at the end.
        set_tests_properties(${name} PROPERTIES LABELS long COST 1000)
    endif()
endfunction()

# Sets GPUCL_PYTHON to a Python that has NumPy, which the first on the path often lacks.
function(gpucl_find_python)
    foreach(python python3 /usr/bin/python3)
        execute_process(COMMAND ${python} -c "import numpy" RESULT_VARIABLE status OUTPUT_QUIET ERROR_QUIET)
        if(status EQUAL 0)
            set(GPUCL_PYTHON ${python} CACHE STRING "A Python that has NumPy")
            return()
        endif()
    endforeach()
endfunction()
