# Linux with an old glibc, from conda-forge's gcc_impl_linux-64 and sysroot_linux-64, which must be on the PATH.
# Tests run on the sysroot's glibc, through its own loader.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR x86_64)
find_program(CMAKE_C_COMPILER x86_64-conda-linux-gnu-gcc REQUIRED)
execute_process(COMMAND ${CMAKE_C_COMPILER} -print-sysroot OUTPUT_VARIABLE sysroot OUTPUT_STRIP_TRAILING_WHITESPACE)
# Run by hand, that loader gives a position-independent program a null stdout.
set(CMAKE_EXE_LINKER_FLAGS_INIT -no-pie)
set(CMAKE_CROSSCOMPILING_EMULATOR
    ${sysroot}/lib64/ld-linux-x86-64.so.2 --inhibit-cache --library-path ${sysroot}/lib64)
include(${CMAKE_CURRENT_LIST_DIR}/common.cmake)
