# A user's project that loads and saves files with an installed gpucl.
cmake_minimum_required(VERSION 3.21)
project(convert C)
find_package(gpucl REQUIRED COMPONENTS files)

add_executable(shared convert.c)
target_link_libraries(shared PRIVATE gpucl::files)
add_executable(static convert.c)
target_link_libraries(static PRIVATE gpucl::files_static)
