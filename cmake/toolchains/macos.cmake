# macOS on Apple silicon, from zig, which must be on the PATH, and LLVM's tools. Nothing can run. Khronos's
# headers stand in for those of the OpenCL framework.
set(CMAKE_SYSTEM_NAME Darwin)
set(CMAKE_SYSTEM_PROCESSOR arm64)
find_program(GPUCL_ZIG zig REQUIRED)
set(CMAKE_C_COMPILER ${GPUCL_ZIG} cc -target aarch64-macos)
set(CMAKE_SIZEOF_VOID_P 8) # zig refuses the flags with which CMake asks
find_program(CMAKE_AR llvm-ar REQUIRED)
find_program(CMAKE_RANLIB llvm-ranlib REQUIRED)
find_program(CMAKE_INSTALL_NAME_TOOL NAMES llvm-install-name-tool llvm-install-name-tool-14 REQUIRED)
include(${CMAKE_CURRENT_LIST_DIR}/common.cmake)
