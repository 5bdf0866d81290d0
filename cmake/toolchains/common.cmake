# What the toolchain files here share. Nothing is taken from this machine but OpenCL's headers, which suit any
# host. Libraries for the host are found under the folders in CMAKE_FIND_ROOT_PATH.

set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)

set(opencl_root ${CMAKE_BINARY_DIR}/opencl)
file(MAKE_DIRECTORY ${opencl_root}/include)
foreach(name CL OpenCL)
    file(CREATE_LINK /usr/include/CL ${opencl_root}/include/${name} SYMBOLIC)
endforeach()
set(GPUCL_OPENCL_INCLUDE_DIR ${opencl_root}/include CACHE PATH "The folder that holds CL/cl.h")
list(APPEND CMAKE_FIND_ROOT_PATH ${opencl_root})

list(TRANSFORM CMAKE_FIND_ROOT_PATH APPEND /lib/pkgconfig OUTPUT_VARIABLE pkgconfig_folders)
list(JOIN pkgconfig_folders : pkgconfig_folders)
set(ENV{PKG_CONFIG_LIBDIR} ${pkgconfig_folders})
