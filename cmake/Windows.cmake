# What a build for Windows needs.

if(NOT MINGW OR NOT CMAKE_C_COMPILER_ID STREQUAL GNU)
    message(FATAL_ERROR "gpucl: on Windows, build with MinGW's gcc")
endif()

add_compile_definitions(_WIN32_WINNT=0x0A00 WIN32_LEAN_AND_MEAN _FILE_OFFSET_BITS=64 __USE_MINGW_ANSI_STDIO=1)
add_compile_options("$<$<COMPILE_LANGUAGE:C>:SHELL:-include \"${PROJECT_SOURCE_DIR}/lib/os/windows/posix.h\">")
# gcc checks our own functions' formats against Microsoft's printf, which is not the one in use.
add_compile_options(-Wno-format)
# MinGW's isnan() and its kin seem to narrow a double, in a branch that is never taken.
add_compile_options(-Wno-float-conversion)
# gcc spills AVX registers as if Windows aligned the stack for them.
add_compile_options(-Wa,-muse-unaligned-vector-move)
# Otherwise data is reached through shared sections, which cannot be made local to the static library.
add_compile_options(-mcmodel=small)
# MinGW's own libraries are linked in, so that each program and DLL can be copied alone.
add_link_options(-static)

# A program with this source has UTF-8 arguments and paths.
enable_language(RC)
set(GPUCL_UTF8_MANIFEST ${PROJECT_SOURCE_DIR}/tools/windows/utf8.rc)
