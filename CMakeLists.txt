cmake_minimum_required(VERSION 3.21)
project(gpucl VERSION 0.1.0 DESCRIPTION "Array maths for C on any OpenCL device" LANGUAGES C)

option(GPUCL_BUILD_PROGRAMS "Build the command, samples, benchmark and tests" ${PROJECT_IS_TOP_LEVEL})
option(GPUCL_STRICT "Treat warnings and missing optional dependencies as errors" OFF)
option(GPUCL_FUZZ "Build the libFuzzer targets (needs clang)" OFF)
set(GPUCL_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined or thread")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(GNUInstallDirs)
include(cmake/Compiler.cmake)
include(cmake/Helpers.cmake)

add_subdirectory(lib)

if(GPUCL_BUILD_PROGRAMS)
    enable_testing()
    find_package(PkgConfig)
    find_package(PNG)
    find_package(MPI COMPONENTS C)
    foreach(folder lib/mpi tools samples bench tests)
        if(EXISTS ${PROJECT_SOURCE_DIR}/${folder}/CMakeLists.txt)
            add_subdirectory(${folder})
        endif()
    endforeach()
endif()
