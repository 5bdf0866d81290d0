# Enables C++ and Fortran for the samples and tests. Users compile the header and the modules themselves.

include(CheckLanguage)

# A cross build has only the compilers that its toolchain file names.
macro(gpucl_check_language language)
    if(NOT CMAKE_CROSSCOMPILING)
        check_language(${language})
    endif()
endmacro()

# A sanitizer's runtime cannot be shared between compilers, so C++ comes from the same family as C.
if(NOT CMAKE_CXX_COMPILER AND NOT DEFINED ENV{CXX} AND CMAKE_C_COMPILER_ID STREQUAL Clang
        AND NOT CMAKE_CROSSCOMPILING)
    find_program(CMAKE_CXX_COMPILER clang++)
endif()
gpucl_check_language(CXX)
if(CMAKE_CXX_COMPILER)
    set(CMAKE_CXX_STANDARD 17)
    set(CMAKE_CXX_EXTENSIONS OFF)
    enable_language(CXX)
else()
    gpucl_skip("the sample and tests in C++" "a C++ compiler")
endif()

# Builds include/gpucl/NAME.f90 as the target NAME_fortran, which links the libraries that follow.
function(gpucl_add_fortran_module name)
    set(modules ${PROJECT_BINARY_DIR}/fortran)
    add_library(${name}_fortran STATIC ${PROJECT_SOURCE_DIR}/include/gpucl/${name}.f90)
    set_target_properties(${name}_fortran PROPERTIES Fortran_MODULE_DIRECTORY ${modules})
    target_include_directories(${name}_fortran PUBLIC ${modules})
    target_link_libraries(${name}_fortran PUBLIC ${ARGN})
endfunction()

# gfortran cannot share clang's sanitizers.
if(GPUCL_SANITIZE)
    return()
endif()

gpucl_check_language(Fortran)
if(CMAKE_Fortran_COMPILER)
    enable_language(Fortran)
    set(warnings -std=f2018 -Wall -Wextra -Wpedantic -Wimplicit-interface -fimplicit-none
        -ffree-line-length-110 $<$<BOOL:${GPUCL_STRICT}>:-Werror>)
    add_compile_options("$<$<COMPILE_LANG_AND_ID:Fortran,GNU>:${warnings}>")
    gpucl_add_fortran_module(gpucl gpucl::gpucl)
else()
    gpucl_skip("the sample and tests in Fortran" "a Fortran compiler")
endif()
