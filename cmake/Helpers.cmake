# Says that `what` is not built for want of `dependency`. A strict build skips nothing.
function(gpucl_skip what dependency)
    if(GPUCL_STRICT)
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

# Makes the libraries NAME_shared and NAME_static from an object library. Both export only gpucl_ symbols.
function(gpucl_add_libraries name objects)
    set_target_properties(${objects} PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)

    add_library(${name}_shared SHARED $<TARGET_OBJECTS:${objects}>)
    target_link_options(${name}_shared PRIVATE LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map)
    set_target_properties(${name}_shared PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})

    # Visibility means nothing in an archive, so the objects become one whose internal names are local.
    add_custom_command(
        OUTPUT ${name}.o
        COMMAND ${CMAKE_C_COMPILER} -r -nostdlib -Wl,--force-group-allocation
            -o ${name}.o $<TARGET_OBJECTS:${objects}>
        COMMAND ${CMAKE_OBJCOPY} --localize-hidden --wildcard --keep-global-symbol=gpucl_* ${name}.o
        DEPENDS ${objects} $<TARGET_OBJECTS:${objects}>
        COMMAND_EXPAND_LISTS VERBATIM)
    add_library(${name}_static STATIC ${name}.o)

    foreach(library ${name}_shared ${name}_static)
        set_target_properties(${library} PROPERTIES OUTPUT_NAME ${name} LINKER_LANGUAGE C)
        target_include_directories(${library} INTERFACE
            $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
    endforeach()
endfunction()

# Adds a test to ctest. It cannot pass by falling back to the C loop, and a leak fails it.
# A name that ends in .long is a long sweep, which scripts/test runs only with --all.
function(gpucl_add_test name)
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
