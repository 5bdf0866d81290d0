# Each folder AREA of C files is one Criterion program, build/tests/AREA. A folder that needs
# more than that has a CMakeLists.txt of its own, which takes over.

if(GPUCL_FUZZ)
    add_subdirectory(fuzz)
    return()
endif()

# The tests with Criterion reach into Linux and glibc. These folders also have some that run on any host.
if(PKG_CONFIG_FOUND AND CMAKE_SYSTEM_NAME STREQUAL Linux)
    pkg_check_modules(CRITERION IMPORTED_TARGET criterion)
endif()
if(NOT CRITERION_FOUND)
    gpucl_skip("most tests" "Linux, Criterion and pkg-config")
    foreach(area fft fusion hosts math operations pipelines random)
        add_subdirectory(${area} ${area}.dir)
    endforeach()
    return()
endif()

add_library(test_base INTERFACE)
target_link_libraries(test_base INTERFACE gpucl_internal PkgConfig::CRITERION)
target_include_directories(test_base INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(test_base INTERFACE
    GPUCL_SOURCE_DIR="${PROJECT_SOURCE_DIR}" GPUCL_BUILD_DIR="${PROJECT_BINARY_DIR}")
if(GPUCL_SANITIZE MATCHES thread)
    target_sources(test_base INTERFACE ${CMAKE_CURRENT_SOURCE_DIR}/criterion_under_tsan.c)
endif()

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
if(support_sources)
    add_library(test_support STATIC ${support_sources})
    target_link_libraries(test_support PUBLIC test_base)
else()
    add_library(test_support ALIAS test_base)
endif()

# Makes the target test_AREA from the C files of tests/AREA/, and the test AREA that runs it.
# The cases that match a pattern after LONG, such as suite/*_on_pocl, are run by the test AREA.long instead.
function(gpucl_add_criterion_test area)
    cmake_parse_arguments(PARSE_ARGV 1 cases "" "" LONG)
    file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tests/${area}/*.c)
    add_executable(test_${area} ${sources})
    target_link_libraries(test_${area} PRIVATE test_support)
    set_target_properties(test_${area} PROPERTIES
        OUTPUT_NAME ${area} RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
    if(cases_LONG)
        list(JOIN cases_LONG "|" patterns)
        gpucl_add_test(${area} test_${area} --filter "!(${patterns})")
        gpucl_add_test(${area}.long test_${area} --filter "@(${patterns})")
    else()
        gpucl_add_test(${area} test_${area})
    endif()
endfunction()

file(GLOB areas CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*.c */CMakeLists.txt)
list(TRANSFORM areas REPLACE "/.*" "")
list(REMOVE_DUPLICATES areas)
list(REMOVE_ITEM areas fuzz support)
foreach(area ${areas})
    if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${area}/CMakeLists.txt)
        add_subdirectory(${area} ${area}.dir)
    else()
        gpucl_add_criterion_test(${area})
    endif()
endforeach()
